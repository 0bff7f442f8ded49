# Threads, their waits for locks, and OpenMP's teams.
# shellcheck disable=SC2016,SC2154
load common

# On a loaded machine, time passes between the program's clock and ours; never the other way.
AGREES='def agrees($own): . <= $own * 1.001 and . >= $own * 0.5;'

has_every_wait() {
    holds r.json "$AGREES"' . as $result | $own | length == 11 and all(. as {$function, $seconds}
        | ({reader: "read lock", writer: "write lock", spinning: "spin lock", meeting: "barrier",
            idler: "condition"}[$function] // "mutex") as $class
        | ($result | row($under + [$class + " in " + $function])
            | .kind == "lock" and .calls == 1 and (.time.max | agrees($seconds)))
        and ($result.threads | map(select(.name == $function)) | length == 1 and (.[0]
            | if $class == "barrier" or $class == "condition" then [.idle_wait, .lock_wait]
              else [.lock_wait, .idle_wait] end | (.[0] | agrees($seconds)) and .[1] == 0)))' \
        --argjson own "$(jq -s . <<<"$output")" --argjson under "${1:-[]}"
}

@test "every kind of wait is timed, by its function and its thread, in an unmodified program" {
    job 0 mpitime --locks -o r.json -o r.txt "$PROGRAMS/threads" every_wait
    has_every_wait
    holds r.json '(.threads | map(.id)) == [range(12)] and .threads[0].name == "main"
        and (.threads | all(.lifetime >= .lock_wait + .idle_wait and (.mpi | not)))'
    says 'Threads wait for locks for '
    sed -n '/most contended locks/,/^$/p' r.txt >contended
    [[ $(grep -c ' in ' contended) == 6 ]]
    run ! grep -E 'condition|barrier' contended
    grep -A 3 'idle waits' r.txt | grep 'condition in idler'
    diff r.txt <(mpitime report r.json)
}

@test "waits lie under the region that was open, with or without the command" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads_annotated" every_wait
    has_every_wait '["all"]'
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_locks=1 OMPI_MCA_mpitime_output=r.json \
        job 0 "$PROGRAMS/threads_annotated" every_wait
    has_every_wait '["all"]'
}

@test "without --locks there are no threads and no waits; --exclude leaves some out" {
    job 0 mpitime -o r.json "$PROGRAMS/threads_annotated" fates
    holds r.json '.threads == [] and (.regions | all(.kind == "user"))'
    job 0 mpitime --locks --exclude 'condition*' -o r.json "$PROGRAMS/threads" fates
    holds r.json 'names == ["mutex in plain"]'
}

@test "a library that is loaded late has its waits timed" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads" load_late "$PROGRAMS/threads.so" every_wait
    has_every_wait
}

@test "a stripped program's waits are named by their addresses" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads_fixed" fates
    holds r.json 'names | length == 2 and all(test("^(condition|mutex) in threads_fixed\\+0x4[0-9a-f]+$"))'
}

@test "dead owners, deadlocks, bad deadlines and failed starts give glibc's own results" {
    job 0 "$PROGRAMS/threads" odd_results
    plain=$output
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads" odd_results
    [[ $output == "$plain" && $plain == '130 131 131 131 0 35 '* ]]
    holds r.json '(.threads | map(.name)) == ["main", "die_holding"]'
}

@test "threads that are cancelled, exit, come from C11 or are still waiting all count" {
    not_sanitized "they don't know thrd_create"
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads" fates
    holds r.json '(.threads | map(.name)) == ["main", "cancelled", "own name", "of_c11", "plain"]
        and .warnings == []'
    holds r.json '.job.wall as $wall | .threads
        | .[1].idle_wait > 0.05 and .[1].lifetime < $wall - 0.45 and .[2].lifetime >= 0.1
        and .[2].lifetime < $wall - 0.45 and .[4].lock_wait > 0.3'
    holds r.json '.threads[1].idle_wait as $idle | row(["condition in cancelled"]).time.max | near($idle; 0.02)'
}

@test "a thread that outlives main" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads" main_exits_first
    holds r.json '.threads | .[1].name == "survivor" and .[1].lifetime >= 0.3'
    holds r.json '.threads[0].lifetime < .job.wall - 0.2'
}

@test "of 5,000 threads, the one that waited is kept, and the others are summed up" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/threads" many
    holds r.json '.threads | length == 64 and (map(.count) | add) == 5001 and .[-1].id == null
        and map(select(.lock_wait > 0) | [.id, .name]) == [[3000, "plain"]]'
    says '3000 plain'
}

@test "a program that deadlocks and is killed has its waits in the report" {
    job 137 mpitime --locks -o r.json "$PROGRAMS/threads" deadlock
    holds r.json '.job.complete == false and row(["mutex in plain"]).calls == 1 and .threads[1].name == "plain"'
}

@test "an allocator that takes locks: no recursion and no hang" {
    not_sanitized "they have an allocator of their own"
    LD_PRELOAD=$PROGRAMS/locking_allocator.so job 0 mpitime --locks -o r.json "$PROGRAMS/threads" contend
    holds r.json 'row(["mutex in enter_allocator"]).calls > 0 and row(["barrier in hammer"]).calls == 8
        and (.threads | length) == 9'
    holds r.json '(.threads | map(.lock_wait) | add) as $waited
        | [.regions[] | select(.path[0] | startswith("mutex")) | .thread_time] | add | near($waited; 0.25 * $waited)'
}

@test "C++: waits are charged to the program's functions, and wait_until lasts as long as it should" {
    job 0 mpitime --locks -o r.json "$PROGRAMS/waits"
    holds r.json "$AGREES"' $own.came == 0 and $own.seconds >= 0.1 and row(["mutex in shop::queue::push(int)"]).calls == 1
        and (row(["condition in shop::queue::wait_in_vain()"]).time.max | agrees($own.seconds))' --argjson own "$output"
}

@test "a shell on the way leaves no report and no journal" {
    mkdir shm
    job 0 mpitime --locks --journal-dir shm sh -c 'true; env true'
    reports 1
    job 0 mpitime --locks --journal-dir shm -o r.json env A=b "$PROGRAMS/threads" fates
    reports 1
    holds r.json '.job.complete and (.threads | length) == 5'
    [[ -z $(find shm -type f) ]]
}

@test "a program that forks and ends by _exit has one report, which is complete" {
    mkdir shm
    job 0 mpitime --locks --journal-dir shm -o r.json "$PROGRAMS/threads" fork_and_leave
    reports 1
    holds r.json '.job.complete and (.threads | length) == 2'
    [[ -z $(find shm -type f) ]]
}

@test "annotations don't wait for the loader, run its constructors or erase its error" {
    for locks in 0 1; do
        OMPI_MCA_mpitime_locks=$locks job 0 mpitime -o r.json "$PROGRAMS/loader" "$PROGRAMS/loader_second.so"
        holds r.json 'row(["second"]).calls == 2 and row(["first"]).calls == 1'
        # The worker's phase has ended with the parallel region, and the main thread's with its parent.
        holds r.json 'row(["while a constructor waits for us", "phase"]) | .calls == 2 and .thread_time < .time.max + 0.25'
    done
}

@test "OpenMP's workers lie under the path of the fork, and show their imbalance" {
    job 0 mpitime -o r.json mpirun -n 1 --bind-to none "$PROGRAMS/hybrid" uneven
    holds r.json '[names[] | select(contains("kernel"))] == ["step > kernel"]'
    holds r.json "$AGREES"' row(["step"]).calls == 3 and (row(["step", "kernel"]) | .calls == 12 and .threads == 4
        and (.time.max | agrees($own | max)) and (.thread_time | agrees($own | add)))' --argjson own "$output"
    [[ $stderr =~ slowest\ of\ 4\ threads\ [12]\.[0-9]+x\ the\ mean ]]
}

@test "OpenMP: loops, tasks, reductions, nested teams, and a team with nothing open" {
    for locks in 0 1; do
        OMPI_MCA_mpitime_locks=$locks job 0 mpitime -o r.json mpirun -n 2 --bind-to none "$PROGRAMS/hybrid" constructs
        holds r.json '[.regions[] | select(.path[-1] == "kernel") | [(.path | map(select(contains(" in ") | not))), .calls]]
            | group_by(.[0]) | map([(.[0][0] | join(" ")), (map(.[1]) | add)])
            == [["dynamic kernel", 16], ["kernel", 16], ["nested outer kernel", 16], ["reduction kernel", 16],
                ["runtime kernel", 16], ["tasks kernel", 16]]'
        holds r.json '.warnings | all(contains("Region") | not)'
    done
}

@test "OpenMP's critical sections, locks and barriers, on two ranks; MPI's threads are marked" {
    job 0 mpitime --locks -o r.json mpirun -n 2 --bind-to none "$PROGRAMS/hybrid" waits
    holds r.json '[.regions[] | select(.kind == "lock" and .path[0] == "step") | [.path[1], .calls, .time.max > 0.03]] | sort
        == [["OpenMP barrier in met", 4, true], ["OpenMP critical in sections", 4, true], ["OpenMP lock in locked", 2, true]]'
    holds r.json '[.threads[] | select(.mpi | not) | [.rank, .name]]
        == [[0, "main"], [0, "OpenMP worker"], [1, "main"], [1, "OpenMP worker"]]'
    holds r.json '.ranks | all(.mpi < 0.01)'
    if built_for "Open MPI"; then
        holds r.json '[.threads[] | select(.mpi) | .rank] | unique == [0, 1]'
        says "(MPI's own)"
    fi
}
