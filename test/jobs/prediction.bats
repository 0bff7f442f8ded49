# Sampled loops and the virtual timer. The programs' work is hundreds of virtual seconds, so that no
# delay of a busy machine can matter.
# shellcheck disable=SC2016,SC2154
load common

VIRTUAL=(mpitime --timer virtual -o r.json)

# sampling SCENARIO RAN SECONDS: so many bodies run, and so long a run is predicted.
sampling() {
    job 0 "${VIRTUAL[@]}" "$PROGRAMS/sampling" "$1"
    [[ $output == "$2" ]]
    holds r.json ".job.predicted and (.job.wall | near($3; 30))"
}

ranks() {
    job 0 "${VIRTUAL[@]}" mpirun -n 3 "$PROGRAMS/virtual_ranks" "$@"
}

# unpredicted OBJECT: these are the counts that are not 0.
unpredicted() {
    holds r.json ".prediction.unpredicted | with_entries(select(.value > 0)) == $1"
}

@test "a site is timed for its samples, and then skipped and charged, also in later visits" {
    sampling visits 4 6500
    holds r.json '.prediction | .real < 30 and (.sites | map([.kind, .samples, .skipped, (.charged | round)])) ==
        [["local", 4, 56, 5600], ["delay", 0, 1, 500]] and (.sites[0].mean | near(100; 1))'
    holds r.json '(row(["visit"]).call.min | near(2000; 30)) and .warnings == []'
    says "timer virtual This is a prediction, and the program's output is not valid. A full run would take 65"
    says_times 1 '^  sampling.c:[0-9]+ +local +4 +100 s +0\.[0-9]% +56 +56[0-9][0-9] s$'
    sampling until_the_time_is_up 2 10000
}

@test "under another timer, when off and when compiled out, every iteration runs" {
    job 0 mpitime -o r.json "$PROGRAMS/sampling" visits quickly
    [[ $output == 61 && $stderr != *predict* ]]
    holds r.json '.job.predicted == false and (has("prediction") | not)'
    job 0 "$PROGRAMS/sampling" visits quickly
    [[ $output == 61 ]]
    job 0 "${VIRTUAL[@]}" "$PROGRAMS/sampling_disabled" visits quickly
    [[ $output == 61 ]]

    mkdir .openmpi
    echo 'mpitime_timer = virtual' >.openmpi/mca-params.conf
    OMPI_MCA_mpitime_enable=1 job 0 "$PROGRAMS/sampling" visits quickly
    [[ $output == 61 ]]
    says "a file can't choose it"
}

@test "the threshold ends sampling where the standard error says, and not before ten samples" {
    sampling threshold 42 30000
    holds r.json '.prediction.sites | map(.samples) == [32, 10] and (.[0].error | near(0.5 / (31 | sqrt); 1e-3))'
    holds r.json '.prediction.error | near(68 * 100 / (31 | sqrt); 10)'
}

@test "nested sites give the true time, and an outer one inherits the error of the inner" {
    sampling nested 2 10000
    holds r.json '.prediction.error | near(50 * 28 * 10 / 3; 30)'
}

@test "each tag is a site; one sample has no error; sites past the limit run in full" {
    sampling tags 2 3000
    holds r.json '.prediction | .error == null and (.sites | map(.tag)) == ["size \"1\"", "size \"2\""]'
    says 'with an error that is not measured'
    sampling many_sites $((4096 + 2 * 904)) 10000
    says '4076 more, in the JSON result'
    says 'more than 4096 sampled sites'
}

@test "break, other settings, no rule, a bad delay, threads and fork: the true time, and a word" {
    sampling mistakes 20 3800
    says 'break was left early'
    says 'settings was entered again with other settings'
    says 'settings has regions in its body'
    says 'no rule has both of its rules off'
    says 'was given a time that is negative or not finite'
    sampling threads 20 0
    says 'was entered by a thread other than the main one'
    job 0 "${VIRTUAL[@]}" "$PROGRAMS/sampling" forks
}

@test "virtual_speed scales compute and delays, but not sleeps; bad values are refused" {
    export OMPI_MCA_mpitime_virtual_speed=4
    sampling visits 4 6125
    says 'on cores 4 times as fast'
    job 0 "${VIRTUAL[@]}" mpirun -n 1 "$PROGRAMS/virtual_clocks" speed deadlines
    job 0 mpitime "$PROGRAMS/sampling" visits quickly
    says 'mpitime_virtual_speed is ignored'
    OMPI_MCA_mpitime_virtual_speed=0 job 125 "${VIRTUAL[@]}" "$PROGRAMS/sampling" visits
    says "'0' is not a number from 0.001 to 1000"
}

@test "the program's clocks, sleeps and deadlines are virtual; libevent's are not" {
    job 0 "${VIRTUAL[@]}" mpirun -n 2 "$PROGRAMS/virtual_clocks" sleeps deadlines libevent order
    holds r.json '(.job.wall | near(17000; 100)) and .prediction.real < 100'
    job 0 "${VIRTUAL[@]}" --locks mpirun -n 1 "$PROGRAMS/virtual_clocks" deadlines
    OMPI_MCA_mpitime_wtime_step=0.5 job 0 "${VIRTUAL[@]}" mpirun -n 1 "$PROGRAMS/virtual_clocks" step
}

@test "Fortran and Python get virtual time too" {
    mpifort -o fortran "$TOP/test/programs/virtual_fortran.F90"
    job 0 "${VIRTUAL[@]}" mpirun -n 2 ./fortran
    [[ $output == '3 3' ]]
    built_for "Open MPI" || return 0
    job 0 "${VIRTUAL[@]}" mpirun -n 2 "$PYTHON_WITH_MPI4PY" -c 'from mpi4py import MPI
import time
start = MPI.Wtime(), time.time()
time.sleep(3000 * MPI.COMM_WORLD.rank)
assert MPI.COMM_WORLD.bcast(MPI.COMM_WORLD.rank, root=1) == 1
assert round((MPI.Wtime() - start[0]) / 1000) == round((time.time() - start[1]) / 1000) == 3'
}

@test "each collective and each kind of send waits for whom it would, and real waits are dropped" {
    ranks collectives messages real_wait
    unpredicted '{}'
    holds r.json '.warnings == []'
}

@test "a real wait is dropped even if the ranks' real clocks differ" {
    local program=("$PROGRAMS/virtual_ranks" real_wait) ahead=(unshare --time --monotonic 5000 --fork)
    "${ahead[@]}" true || skip "needs a time namespace"
    job 0 mpirun -n 1 "${ahead[@]}" "${VIRTUAL[@]}" "${program[@]}" : -n 2 "${VIRTUAL[@]}" "${program[@]}"
    holds r.json '(.job.wall | near(1000; 30)) and .warnings == []'
}

@test "the report predicts waiting and imbalance, adds up, and reads the same from its file" {
    ranks imbalance
    holds r.json '(.job.wall | near(2800; 30)) and .prediction.real < 30 and .job.phases.launch < 30'
    holds r.json '.job | .wall as $wall | .phases | all(. > 0) and (add | near($wall; 1e-3))'
    holds r.json '(row(["work"]).time.mean | near(1200; 30)) and (row(["MPI_Allreduce"]).time.mean | near(600; 30))'
    holds r.json 'row(["MPI_Finalize", "waiting for other ranks"]).time | .min < 30 and (.max | near(1000; 30))'
    local printed=$stderr
    job 0 mpitime report r.json
    [[ $output == "$printed" ]]
    jq '.prediction.sites[0].kind = "other"' r.json >bad.json
    job 125 mpitime report bad.json
    says 'prediction.sites[0].kind should be local, global or delay'
}

@test "a predicted job that dies is reported in virtual time, and says so" {
    job 3 "${VIRTUAL[@]}" mpirun -n 3 "$PROGRAMS/virtual_ranks" dies
    holds r.json '.job | .predicted and (.complete | not) and (.wall | near(1000; 30))'
    job 0 mpitime report r.json
    [[ $output == *'This is a prediction'*'the job did not end'* ]]
}

@test "a global site pools the ranks' samples; MPI in a body keeps it from being skipped" {
    ranks pooling mpi_in_body
    holds r.json '.prediction.sites[0] | [.ranks, .samples, .skipped] == [3, 6, 24] and (.charged | near(24 * 200; 30))'
    holds r.json '.prediction.sites[1].skipped == 0'
    says 'calls MPI in its body'
}

@test "persistent, freed and cancelled requests, probes, odd communicators and errors keep step" {
    ranks odd_requests odd_communicators failures patient_polls
    holds r.json '(.warnings | map(.[:25])) == ["Tests or probes succeeded"] and (.prediction.unpredicted | .poll > 0 and .unmatched == 3)'
}

@test "wildcards, one-sided calls, I/O and other threads' calls work, and are counted" {
    allow_windows
    ranks unpredictable
    unpredicted '{wildcard: 2, one_sided: 15, io: 9}'
    [[ $(<written) == abc ]]
    says 'their waits are not predicted: 2 receives from any source 15 one-sided calls 9 I/O calls'
    ranks threads
    holds r.json '.warnings == [] and (.prediction.unpredicted | .threads >= 150 and .unmatched == 0)'
}

@test "every call delivers and counts as under a real timer, even if it is excluded" {
    allow_windows
    job 0 mpitime -o real.json mpirun -n 3 "$PROGRAMS/every_call"
    job 0 "${VIRTUAL[@]}" mpirun -n 3 "$PROGRAMS/every_call"
    holds r.json 'def bytes: [.regions[] | select(.kind == "mpi") | [.path, .bytes]] | sort;
        bytes == ($real[0] | bytes) and .warnings == []' --slurpfile real real.json
    job 0 "${VIRTUAL[@]}" --exclude 'MPI_*' mpirun -n 3 "$PROGRAMS/virtual_ranks" collectives
}

@test "LAMMPS, which has no sampled loop, gives the same numbers, and all its calls are predicted" {
    needs "Open MPI v4" # Debian's LAMMPS is for its own Open MPI
    local melt=(mpirun -n 2 lmp -in /usr/share/lammps/examples/melt/in.melt -log none)
    local rows='^ +[0-9]+ +[0-9.]+ +-'
    job 0 "${melt[@]}"
    grep -E "$rows" <<<"$output" >without
    job 0 "${VIRTUAL[@]}" "${melt[@]}"
    diff without <(grep -E "$rows" <<<"$output")
    unpredicted '{}'
    says 'The program came to no sampled loop'
}

@test "a rank whose calls are not seen costs the others a moment, not a hang" {
    ranks unseen
    unpredicted '{unmatched: 400}'
    says "came without their sender's virtual time"
}

@test "a rank with another timer, or that is off, is left alone" {
    local program=("$PROGRAMS/virtual_ranks" any_timer)
    job 0 mpitime -o r.json mpirun -n 1 "${program[@]}" : \
        -n 2 env OMPI_MCA_mpitime_timer=virtual "${program[@]}"
    holds r.json '.job.predicted and (.job.wall | near(1000; 30)) and .prediction.real < 30'
    unpredicted '{outside: 4}'
    says 'Virtual time does not pass between the ranks: some ranks have another timer'
    built_for "Open MPI" || return 0
    job 0 "${VIRTUAL[@]}" mpirun -n 2 "${program[@]}" : -n 1 env OMPI_MCA_mpitime_enable=0 "${program[@]}"
    says 'Virtual time does not pass between the ranks'
    says 'mpitime was off on rank 2'
}

@test "the component predicts too, and a spawned job keeps its own time" {
    needs "Open MPI"
    mpitime component install
    job 0 mpirun -n 2 --mca mpitime_enable 1 --mca mpitime_timer virtual --mca mpitime_output r.json \
        "$PROGRAMS/virtual_clocks" sleeps order
    holds r.json '(.job.wall | near(6000; 100)) and .warnings == [] and .prediction.unpredicted.outside == 0'
    ! built_for "Open MPI v4" || export OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo
    job 0 "${VIRTUAL[@]}" mpirun -n 2 "$PROGRAMS/process" spawn
    holds r.json '.prediction.unpredicted | .outside >= 2 and .unmatched == 0'
}
