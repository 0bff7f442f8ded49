# After 10 s of a thread's CPU time, its samples come at a quarter of the rate.
# shellcheck disable=SC2016
load ../jobs/common

setup() {
    plain_setup
}

# One function takes 8 s of the CPU clock, and then another. That is 2,000 samples, and 300 later.
keeps_both_halves() {
    job 0 mpitime --sampler "$1" -o r.json mpirun -n 1 "$PROGRAMS/hot" halves 8
    holds r.json '[.functions[] | select(.name == ("heavy", "folded_in")).self.mean | near(8; 0.8)] == [true, true]'
    holds r.json '.sampling | .complete_ranks == 1 and .samples < 2500 and (.rate | near(94; 15))'
}

@test "perf's later samples count for their longer periods" {
    mpitime info | grep -q '^  perf  *chosen' || skip "needs perf_event_open"
    keeps_both_halves perf
}

@test "so do those of cputime" {
    keeps_both_halves cputime
}
