#!/usr/bin/env bats
# Instruction counts: the callgrind timer, mpitime_instructions_start and _stop, and our own budget.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
load common

setup() {
    not_sanitized "valgrind can't run what they have built"
    plain_setup
}

# counted STATUS WORDS...: runs them under the timer, into r.json.
counted() {
    job "$1" mpitime --timer callgrind -o r.json "${@:2}"
}

# direct FLAGS...: the program's own counts, under a valgrind that is started by hand.
direct() {
    job 0 valgrind --quiet --callgrind-out-file=out "$@" "$PROGRAMS/instructions" direct
}

counts_directly() {
    [[ $output == $'ok ok 0\nok ok 100000'[0-9] ]]
}

gets_no_count() {
    [[ $output == $'ENOTSUP ENOTSUP 7\nENOTSUP ENOTSUP 7' ]] && says_times 1 "can't count" && says "$1"
}

user_figures='[.regions[] | select(.kind == "user")]'

ranks_are_counted() {
    holds r.json '.timer == {name: "callgrind", unit: "instructions"} and .warnings == []'
    holds r.json 'row(["step"]) | .time == .self
        and (.time.min | near(100000; 20)) and (.time.max | near(200000; 20)) and .time.max_rank == 1'
    holds r.json 'row(["step", "barrier"]).time.max == 0
        and row(["step", "barrier", "MPI_Barrier"]).time.max > 10000
        and (row(["step", "MPI_Allreduce"]) | .calls == 2 and .bytes == 16)'
}

@test "an empty region reads 0, and a loop its length, in every form of annotation" {
    counted 0 "$PROGRAMS/instructions" forms
    holds r.json '.timer.unit == "instructions" and .job.wall < 100'
    holds r.json '[.regions[] | select(.path[0] | startswith("empty")).time.max] == [0, 0, 0, 0]'
    holds r.json '(row(["phase"]).time.max | near(3000; 10)) and (row(["asks"]).time.max | near(4000; 10))'
    holds r.json 'row(["outer", "inner"]) | .calls == 100 and .call.min == .call.max and (.call.max | near(2000; 10))'
    holds r.json 'row(["outer"]) | .self.max | near(1000000; 500)' # the loop around "inner" is its own
    holds r.json 'row(["outer"]).time.max == $asked' --argjson asked "$output"
    says "The figures are instructions: 1.21M in annotated regions. The heaviest is 'outer'"
    diff - <(mpitime report r.json) <<<"$stderr"

    counted 0 "$PROGRAMS/instructions_unoptimized" forms
    holds r.json 'row(["empty"]).time.max == 0 and (row(["phase"]).time.max | near(3000; 10))'
}

@test "billions of instructions keep their order and their shares in the report" {
    counted 0 -q "$PROGRAMS/instructions" forms
    jq '.regions[].time[("min", "mean", "max")] *= 1e6' r.json >large.json
    job 0 mpitime report large.json
    [[ $output =~ outer\ +1\ +1.20T[^$'\n']*99%.*inner[^$'\n']*17%.*6\ smaller\ regions ]]
}

@test "each thread has its own count" {
    counted 0 "$PROGRAMS/instructions" threads
    holds r.json 'row(["work"]) | (.time.max | near(3000000; 100)) and (.thread_time | near(6000000; 300))'
    holds r.json 'row(["main"]).time.max < 100000'
    # The thread that reports has run 50 million more, which are not those of the one that waits.
    holds r.json 'row(["open"]).time.max <= 8100 and (row(["open", "done"]).time.max | near(2000; 10))'
    says 'Regions that other threads have open at this report lack'
}

@test "signals, jumps and closed descriptors do not upset the count" {
    counted 0 "$PROGRAMS/instructions" signals
    holds r.json '.warnings == [] and (row(["work"]).call.max | near(1000; 10))'
}

@test "ranks are counted without their MPI calls, alike in both forms, and leave no files" {
    mkdir temporary
    TMPDIR=$PWD/temporary counted 0 mpirun -n 2 "$PROGRAMS/instructions_mpi" ranks
    [[ $output == $'2\n2' && $(find . -type f -not -name 'separate-stderr*') == ./r.json ]]
    ranks_are_counted
    diff - <(mpitime report r.json) <<<"$stderr"
    # What is not counted, or can't be known from counts, has no figure.
    holds r.json '(names | any(test("MPI_Init|MPI_Finalize")) | not)
        and .efficiency.parallel == null and row(["step"]).efficiency.parallel == null
        and .job.phases.compute == null and .ranks[0].mpi == null and .job.overhead.clock == null'

    mv r.json outer.json
    job 0 mpirun -n 2 mpitime --timer callgrind -o r.json "$PROGRAMS/instructions_mpi" ranks
    ranks_are_counted
    diff <(jq "$user_figures" outer.json) <(jq "$user_figures" r.json)
    job 0 mpitime diff outer.json r.json --fail-over 0%
}

@test "a rank may be behind a script, in a context of its own, with MPI calls excluded" {
    printf '#!/bin/sh\n"$@"\n' >wrap
    chmod +x wrap
    counted 0 --exclude MPI_Barrier mpirun -n 1 ./wrap "$PROGRAMS/instructions_mpi" ranks around : \
        -n 1 "$PROGRAMS/instructions_mpi" ranks around
    holds r.json '.warnings == [] and (row(["step", "barrier"]) | .ranks == 2 and .time.max == 0)'
    holds r.json 'names | any(test("MPI_Barrier")) | not'
    holds r.json 'row(["around MPI_Init"]).time.max < 50000' # MPI_Init itself takes tens of millions
}

@test "every MPI call gets its arguments, and has the calls and bytes that it has under a clock" {
    local calls='[.regions[] | select(.kind == "mpi" and .path[1] == null)
        | select(.path[0] | test("^MPI_(Init|Finalize|Test|I.*probe|Win_test|Request_get_status|Waitsome)") | not)
        | [.path[0], .calls, .bytes]] | sort'
    allow_windows
    job 0 mpitime -o clock.json mpirun -n 3 "$PROGRAMS/every_call"
    counted 0 mpirun -n 3 "$PROGRAMS/every_call"
    holds r.json '.regions | length > 100'
    diff <(jq -c "$calls" clock.json) <(jq -c "$calls" r.json)
}

@test "a job that dies keeps its counts, and an open call has what is known of it" {
    counted 3 mpirun -n 1 "$PROGRAMS/instructions_mpi" dies
    holds r.json '.timer.unit == "instructions" and (.job.complete | not) and .job.wall < 100
        and (row(["step"]).self.max | near(100000; 20)) and (row(["open"]).time.max | near(5000; 20))'
}

@test "ranks that differ in unit are not merged" {
    job 0 mpirun -n 1 mpitime -o r.json --timer callgrind "$PROGRAMS/instructions_mpi" ranks : \
        -n 1 mpitime "$PROGRAMS/instructions_mpi" ranks
    says "1 of the ranks counted instructions and 1 seconds"
    holds r.json '.regions == []'
}

@test "asked for without the command, the job runs untimed and is told what would work" {
    export OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_timer=callgrind OMPI_MCA_mpitime_output=r.json
    job 0 mpirun -n 2 "$PROGRAMS/instructions_mpi" ranks
    [[ $output == $'2\n2' ]]
    says "not under valgrind's callgrind. Start it as: mpitime --timer callgrind -- $PROGRAMS/instructions_mpi ranks"
    says_times 1 'Not timed'
    holds r.json '.regions == []'
    job 0 mpitime "$PROGRAMS/instructions" forms # the command heeds the environment
    holds r.json 'row(["phase"]).time.max | near(3000; 10)'
}

@test "without valgrind the timer is listed as unavailable, and refused" {
    local command
    command=$(command -v mpitime)
    mpitime info --json >info.json
    holds info.json '.timers[] | select(.name == "callgrind") | .available and (.selected | not)'
    PATH=$PWD "$command" info --json >info.json
    holds info.json '.timers[] | select(.name == "callgrind")
        | (.available | not) and .reason == "valgrind is not in PATH"'
    job 125 env PATH="$PWD" "$command" --timer callgrind "$PROGRAMS/instructions" forms
    says 'valgrind is not in PATH'
}

@test "counts that the program has spoilt are not reported, and its exit status is kept" {
    counted 0 "$PROGRAMS/instructions" zeroed
    says "Not timed: callgrind's counts were dumped"
    holds r.json '.regions == []'
    counted 3 sh -c 'exit 3'
    counted 0 env -u LD_BIND_NOW "$PROGRAMS/instructions" forms
    says 'LD_BIND_NOW was taken out'
    LD_BIND_NOW='' counted 0 "$PROGRAMS/instructions" forms
    holds r.json 'row(["outer", "inner"]).call.max | near(2000; 10)'
}

@test "a program gets its own counts under the command, and under callgrind with its own log" {
    job 0 mpitime -q --timer callgrind "$PROGRAMS/instructions" direct
    counts_directly
    direct --tool=callgrind --log-file=log.%p
    counts_directly
    direct --tool=callgrind --log-file=log.%p --cache-sim=yes --instr-atstart=no
    counts_directly
    job 0 mpitime -q --timer callgrind "$PROGRAMS/instructions" misuse
    [[ $output == '1 ok EBUSY 1 ENOTSUP 7' ]]
}

@test "a forked child gets its own counts, not its parent's" {
    job 0 mpitime -q --timer callgrind "$PROGRAMS/instructions" forked
    [[ $(grep -c '^ok ok 200[0-9]$' <<<"$output") == 41 ]]
    [[ $(grep -c '^ok ok 400[0-9]$' <<<"$output") == 40 ]]
    # Here valgrind may give the child's answers to the parent's log; then the child gets none.
    job 0 valgrind --tool=callgrind --log-file=log.%p "$PROGRAMS/instructions" forked
    [[ $(grep -c '^ok ok 200[0-9]$' <<<"$output") == 41 ]]
    [[ $(grep -cE '^(ok ok 400[0-9]|ENOTSUP ENOTSUP 7)$' <<<"$output") == 40 ]]
}

@test "without callgrind or flags that work there is no count, but a command line that gives one" {
    cp "$PROGRAMS/instructions" "it's here"
    job 0 "./it's here" direct
    gets_no_count "not under valgrind's callgrind"
    job 0 sh -c "${stderr#*Start it as: }"
    counts_directly

    direct --tool=callgrind
    gets_no_count 'not a file of this process alone'
    direct --tool=callgrind --log-file=shared.log
    gets_no_count 'not a file of this process alone'
    direct --tool=callgrind --log-file=log.%p --collect-atstart=no
    gets_no_count 'callgrind is not collecting'
    job 0 valgrind --tool=none --log-file=log.%p "$PROGRAMS/instructions" direct
    gets_no_count 'its tool is not callgrind'
}

@test "the check of docs/studies.md passes the same code, and fails a slower stencil" {
    sed -n '/^#!\/bin\/sh/,/^```$/{/^```/d;p}' "$TOP/docs/studies.md" >check.sh
    cp "$TOP/examples/heat.c" .
    git init --quiet
    git add heat.c
    git -c user.name=test -c user.email=test@localhost commit --quiet --message heat
    job 0 sh check.sh HEAD
    [[ $output == *'Passed: of 4 annotated regions'*'Regions: 0 changed'* ]]
    sed -i 's/heat += next\[i\]\[j\];/heat += next[i][j] * 1.5;/' heat.c
    job 1 sh check.sh HEAD
    [[ $output == *"led by 'solve > stencil'"* ]]
}

@test "a journal may grow under valgrind" {
    job 0 mpitime -o r.json mpirun -n 1 valgrind -q --tool=none "$PROGRAMS/regions" many 5000
    holds r.json '[names[] | select(startswith("region "))] | length == 5000'
}

# keeps_budget NAME=INSTRUCTIONS...
keeps_budget() {
    [[ $(uname -m) == x86_64 ]] || skip 'the budget is for x86-64'
    echo tsc >clock_source
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_output=r.json job 0 mpirun -n 1 \
        valgrind --tool=callgrind --instr-atstart=no --log-file=log.%p "$PROGRAMS/hot_paths"
    holds r.json '.timer.name == "tsc"
        and [.regions[] | select(.path[0] == "a" and .path[1]).calls] == [range(8) | 201]'
    local budget
    for budget; do
        [[ $output =~ ${budget%=*}\ ([0-9]+) ]]
        ((BASH_REMATCH[1] <= ${budget#*=}))
        ((BASH_REMATCH[1] > ${budget#*=} / 2)) # or it has gained so much that the budget holds nothing
    done
}

@test "our hot paths keep to their budget of instructions" {
    keeps_budget region=92 scope=92 named=195 MPI_Test=98 MPI_Allreduce=122 exchange=340
}

# In so short a job, every arrival is logged, which is a third of these figures.
@test "so do the common calls with full detail" {
    OMPI_MCA_mpitime_detail=full OMPI_MCA_mpitime_sample_rate=1 keeps_budget MPI_Test=360 MPI_Allreduce=1050 exchange=2750
}

@test "the work of OpenMP's workers counts for the region around their team" {
    export OMP_WAIT_POLICY=passive
    counted 0 "$PROGRAMS/hybrid" lopsided 10
    mv r.json old.json
    counted 0 "$PROGRAMS/hybrid" lopsided 20
    holds r.json 'row(["solve"]) | .thread_time > 1000000 and .time.max < 200000'
    job 1 mpitime diff old.json r.json --fail-over 50%
}
