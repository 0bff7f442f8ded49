# The command itself, and programs without MPI.
# shellcheck disable=SC2016,SC2154
load common

@test "an annotated program without MPI gets a report, and keeps its status" {
    ANNOTATE_EARLY=1 job 4 mpitime -o r.json "$PROGRAMS/serial" plain 4
    reports 1
    holds r.json 'names == ["before main", "outer", "outer > inner"] and row(["outer", "inner"]).calls == 3'
    holds r.json '.job.mpi == null and .efficiency.parallel == null and .ranks[0].mpi == null'
}

@test "a linked program is off unless the environment or mpitime_set turns it on" {
    job 0 "$PROGRAMS/serial" plain
    [[ -z $stderr ]]
    job 0 "$PROGRAMS/serial" turn_on
    says 'timer gettimeofday'
    OMPI_MCA_mpitime_timer=posix job 0 "$PROGRAMS/serial" turn_on
    says 'timer posix'
    OMPI_MCA_mpitime_enable=0 job 0 "$PROGRAMS/serial" turn_on
    [[ -z $stderr ]]
}

@test "a reported second agrees with CLOCK_MONOTONIC_RAW to 2 ppm" {
    job 0 mpitime -o r.json "$PROGRAMS/serial" one_second
    holds r.json 'row(["second"]).call.max | . >= $own.least * (1 - 2e-6) and . <= $own.most * (1 + 2e-6)' \
        --argjson own "$output"
}

@test "a bad value inside a program is one message, even when quiet" {
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_report=none OMPI_MCA_mpitime_timer=sundial \
        job 4 "$PROGRAMS/serial" plain 4
    says_times 1 '^mpitime'
    says "unknown timer 'sundial'; the timers are"
}

@test "any other command gets its wall time, once" {
    job 3 mpitime -o r.json sh -c 'sleep 0.2; ls >/dev/null; exit 3'
    reports 1
    holds r.json '.job.wall >= 0.2 and .job.command[0] == "sh" and .regions == []'
}

@test "a static program gets a message, and runs" {
    job 3 mpitime "$PROGRAMS/hello_static"
    says 'statically linked'
    needs "Open MPI" # whose agent sees each rank's program
    job 3 mpitime mpirun -n 2 "$PROGRAMS/hello_static"
    says_times 1 'statically linked'
}

@test "a setuid program gets a message, and runs" {
    cp /bin/true other
    chown 65534 other 2>/dev/null || skip "needs root"
    chmod u+s other
    job 0 mpitime ./other
    says 'setuid'
}

@test "a command that is missing or can't be run exits as env does" {
    job 127 mpitime no-such-program
    says "can't run no-such-program"
    touch plain
    job 126 mpitime ./plain
    job 126 mpitime "$PWD"
    printf '#!/no/such/shell\n' >script
    chmod +x script
    job 127 mpitime ./script
    reports 0
}

@test "bad options and values exit 125 before anything runs, and name the valid ones" {
    needs "Open MPI"
    job 125 mpitime --timer sundial touch ran
    says 'posix'
    job 125 mpitime --timer '^tsc,cntvct,posix,gettimeofday' touch ran
    says 'leaves no timer'
    job 125 mpitime mpirun -n 1 --mca mpitime_report loud touch ran
    says "'loud' is not one of full, line, none"
    job 125 mpitime --label novalue touch ran
    says 'key=value'
    job 125 mpitime --timmer tsc touch ran
    says 'did you mean --timer?'
    job 125 mpitime --timer
    says 'needs a value'
    job 125 mpitime
    job 125 mpirun -n 3 mpitime --timer sundial touch ran
    says_times 1 sundial
    [[ ! -e ran ]]
}

@test "run and -- reach programs named like subcommands, and their options are their own" {
    printf '#!/bin/sh\necho "$@"\n' >info
    chmod +x info
    PATH=$PWD:$PATH job 0 mpitime run info -q --timer
    [[ $output == '-q --timer' ]]
    PATH=$PWD:$PATH job 0 mpitime -- info x
    [[ $output == x ]]
}

@test "a signal to the command reaches the job, and one that ends the job ends the command" {
    mpitime sh -c 'trap "exit 42" TERM; touch ready; while :; do sleep 0.1; done' 2>stderr 3>&- &
    local command=$! status=0
    wait_for test -e ready
    kill -TERM "$command"
    wait "$command" || status=$?
    ((status == 42))
    job 0 perl -e 'system(@ARGV); print $? & 127' mpitime sh -c 'kill -USR1 $$'
    [[ $output == "$(kill -l USR1)" ]]
}

@test "a signal reaches the job once, whether it was sent to the command or to its group" {
    local signal group command
    for signal in TERM XCPU RTMIN; do
        for group in '' -; do
            rm -f ready
            perl -e 'setpgrp; exec @ARGV' mpitime -q "$PROGRAMS/serial" count_signals >count 3>&- &
            command=$!
            wait_for test -e ready
            wait_for pgrep -P "$command" witness
            kill -s "$signal" -- "$group$command"
            wait "$command"
            [[ $(<count) == 1 ]]
        done
    done
}

@test "killing the command kills the job, as it would have without us" {
    mpitime sh -c 'echo $$ >job; exec sleep 100' 3>&- &
    local command=$!
    wait_for test -s job
    kill -KILL "$command"
    wait_for sh -c '! grep -qs "^State:.S" "/proc/$(cat job)/status"'
}

@test "a program that is killed is not reported as complete" {
    job 137 bash -c 'mpitime -o r.json sh -c "kill -KILL \$\$"; exit'
    says 'ended by signal 9'
    holds r.json '.job.complete == false and .job.wall > 0'
}

@test "the first annotation fits the smallest stack, on or off" {
    not_sanitized "their frames are larger"
    job 0 "$PROGRAMS/serial" small_stack
    job 0 mpitime -o r.json "$PROGRAMS/serial" small_stack
    holds r.json 'row(["outer", "inner"]).calls == 3'
}

@test "a begin without an end in a loop spoils nothing after the region around it" {
    job 0 mpitime -o r.json "$PROGRAMS/serial" leak_in_a_loop
    holds r.json 'row(["outer", "inner"]).calls == 3 and row(["(past a limit)"]).calls == 2000 - 1023'
    holds r.json '.warnings | length == 2 and any(test("1024 levels")) and any(test("leak"))'
}

@test "a misspelt parameter is heard of even when quiet, or when it leaves us off" {
    OMPI_MCA_mpitime_outptu=r.json job 0 mpitime -q "$PROGRAMS/serial" plain
    says_times 1 'Did you mean mpitime_output'
    OMPI_MCA_mpitime_enabel=1 job 0 "$PROGRAMS/serial" plain
    says_times 1 'Did you mean mpitime_enable'
}

@test "the job gets the signal mask, ignored signals and descriptors that it would have had" {
    local look='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
    job 0 nohup sh -c "$look"
    local without=$output
    job 0 nohup mpitime sh -c "$look"
    [[ $output == "$without" ]]
}

@test "a process that outlives the command reports for itself" {
    mpitime sh -c '(until test -e go; do sleep 0.1; done; "$0" plain; touch over) &' "$PROGRAMS/serial" \
        2>stderr 3>&-
    touch go
    wait_for test -e over
    grep -q ' inner ' stderr
}

@test "a result that arrives damaged costs a message, and not the exit status" {
    cat >sender.py <<'END'
import os, socket, sys
result = os.memfd_create("result")
os.write(result, b"written over" * 1000)
command = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
command.connect(f"\0mpitime-{sys.argv[1]}-{os.environ['MPITIME_PRIVATE_SUPERVISOR']}")
socket.send_fds(command, [bytes(24)], [result])
sys.exit(4)
END
    run -4 --separate-stderr mpitime /usr/bin/python3 sender.py "$(pkg-config --modversion mpitime)"
    says 'it is damaged'
    reports 1
}

@test "a null byte in a parameter file hides no line" {
    mkdir .openmpi
    printf '# \0\nmpitime_output = r.json\n' >.openmpi/mca-params.conf
    job 0 mpitime "$PROGRAMS/serial" plain
    holds r.json '.job.complete'
}

@test "a closed standard error harms neither the program nor its files" {
    OMPI_MCA_mpitime_enable=1 job 0 "$PROGRAMS/serial" close_stderr
    [[ -e results && ! -s results ]]
    reports 1
    OMPI_MCA_mpitime_enable=1 job 4 perl -e \
        'pipe my $r, my $w; close $r; open STDERR, ">&", $w; exec @ARGV' "$PROGRAMS/serial" plain 4
}

@test "limits on file size and address space cost no more than the output" {
    not_sanitized "their shadow memory does not fit a cap"
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_output=r.json \
        run -4 bash -c 'ulimit -f 0 -v 30000; exec "$0" plain 4' "$PROGRAMS/serial"
    [[ $output == *' inner '*'File too large'* && -z $(ls -A) ]]
}

@test "info says which timer is chosen and why the others are not" {
    mpitime info --json >all.json
    holds all.json '[.timers[].name] | contains(["tsc", "cntvct", "posix", "gettimeofday"])'
    holds all.json '.timers | (map(select(.selected)) | length) == 1 and all(.reason != "")'
    holds all.json '.timers | map(select(.available and .name != "callgrind")) | all(.rate > 0 and .resolution > 0 and .cost > 0)'
    holds all.json '.timers | map(select(.available | not)) | length > 0 and all(.rate == null)'
    OMPI_MCA_mpitime_report=line mpitime info --json --timer '^tsc,cntvct' >some.json
    holds some.json '.timers[] | select(.selected) | .name == "posix" and (.rate | near(1e9; 1e4))'
    holds some.json '.parameters[:4] | map(select(.value != "") | [.name, .source]) ==
        [["enable", "default"], ["timer", "--timer"], ["report", "OMPI_MCA_mpitime_report"]]'
    job 0 mpitime info --timer gettimeofday
    grep -qE '^\* gettimeofday +1.000 MHz +1000.0 ns +[0-9.]+ ns +chosen' <<<"$output"
}

@test "a counter that the kernel does not trust is not used, whatever /proc/cpuinfo says" {
    unshare --mount true 2>/dev/null || skip "needs namespaces"
    local source=/sys/devices/system/clocksource/clocksource0/current_clocksource
    local masked=(unshare --mount sh -c 'mount --bind "$0" "$1" && shift && exec "$@"')
    echo hpet >other
    "${masked[@]}" other "$source" mpitime info --json >info.json
    holds info.json '.timers | (.[] | select(.selected).name) == "posix" and any(.reason | test("hpet"))'

    sed 's/^\(cpu MHz\|bogomips\).*/\1\t: 400.000/' /proc/cpuinfo >slow
    "${masked[@]}" slow /proc/cpuinfo mpitime info --json >slow.json
    holds slow.json '.timers[] | select(.selected).rate / $rate | near(1; 1e-3)' \
        --argjson rate "$(mpitime info --json | jq '.timers[] | select(.selected).rate')"
}

@test "help has every flag, and the version is that of the installation" {
    job 0 mpitime --help
    [[ $output == *--timer*--quiet*--output*--label*--exclude* ]]
    job 0 mpitime --version
    [[ $output == "mpitime $(pkg-config --modversion mpitime)" ]]
}
