# Getting the journals off nodes that are about to be lost.
# shellcheck disable=SC2016,SC2154
load common
load endings

setup() {
    plain_setup
    use_own_journals
}

watchers() {
    local process
    for process in $(pgrep -x 'mpitime watcher'); do
        ! grep -qzx "HOME=$HOME" "/proc/$process/environ" 2>/dev/null || echo "$process"
    done
}

no_watchers() {
    [[ -z $(watchers) ]]
}

# Two ranks a "node": each has a host name, and a journal folder that only it can see.
write_nodes() {
    unshare --uts --mount true 2>/dev/null || skip "needs namespaces"
    mkdir -p memory/n0 memory/n1
    cat >on-node <<'END'
#!/bin/sh
node=n$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} / 2))
exec unshare --uts --mount sh -c 'hostname $0 && mount --bind memory/$0 shm && exec "$@"' $node "$@"
END
    chmod +x on-node
}

@test "one watcher a node saves its journals as one file when ranks die" {
    write_nodes
    start mpirun -n 4 ./on-node mpitime --rescue saved "$ENDINGS" hang
    ready 4
    [[ $(watchers | wc -l) == 2 && -z $(ls saved) && -z $(ls shm) ]]
    kill -KILL "$(<ready.3)"
    finish
    wait_for no_watchers
    rm -r memory
    [[ $(stat -c '%a %n' saved/* | xargs) == '600 saved/'*'.n0.journals 600 saved/'*'.n1.journals' ]]
    job 0 mpitime report saved -o r.json
    has_the_ending r.json 4
    holds r.json '.job.nodes == 2 and (.ranks | map(.host)) == ["n0", "n0", "n1", "n1"]
        and (.ranks | all(.state == "died" and (.lower_bound | not) and .open_for > 0.1))'

    rm saved/*.n0.journals
    job 0 mpitime report saved
    [[ $output == *'ranks 0-1 missing'* ]]
}

@test "SIGTERM makes the watcher save at once; if the job completes after all, the file goes" {
    start mpirun -n 2 mpitime --rescue saved "$ENDINGS" hang
    ready 2
    kill -TERM "$(watchers)"
    wait_for compgen -G 'saved/*'
    job 0 mpitime report saved -o r.json
    has_the_ending r.json 2
    holds r.json '.ranks | all(.state == "running")'
    touch go
    finish
    ((status == 0))
    says_times 0 'no watcher'
    wait_for no_watchers
    [[ -z $(ls -A saved) && -z $(ls -A "$JOURNALS") ]]
}

@test "the rank keeps its process number and gets no child" {
    job 0 mpirun -n 1 sh -c 'echo $$; exec mpitime -q --rescue saved sh -c "echo \$\$; exec cat /proc/thread-self/children"'
    [[ ${#lines[@]} == 2 && ${lines[0]} == "${lines[1]}" ]]
    wait_for no_watchers
}

@test "the outer form's report takes in what other nodes have rescued" {
    needs "Open MPI"
    write_nodes
    # The agent comes before this script, so the watchers are left by a second command after it.
    start mpitime --rescue saved -o r.json mpirun -n 4 ./on-node mpitime "$ENDINGS" abort_job
    finish
    ((status == 9))
    has_the_ending r.json 4 MPI_Abort
    holds r.json '.job.nodes == 2'
    wait_for no_watchers
}

@test "the outer form leaves a watcher, which outlives it" {
    start mpitime --rescue saved mpirun -n 2 "$ENDINGS" hang
    ready 2
    [[ $(watchers | wc -l) == 1 ]]
    kill -KILL "$command" "$(<ready.0)" "$(<ready.1)"
    wait_for no_watchers
    job 0 mpitime report saved -o r.json
    has_the_ending r.json 2
}

@test "a folder that can't be written is refused before the job starts" {
    touch file
    job 125 mpitime --rescue file mpirun -n 1 touch started
    says "can't save journals in $PWD/file: Not a directory"
    [[ ! -e started ]]
}

@test "rescue without the command gets a warning" {
    touch go
    OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_rescue=saved job 0 mpirun -n 2 "$ENDINGS" hang
    says_times 1 'no watcher'
}

@test "save does it by hand, and a later copy of a rank replaces an earlier one" {
    job 125 mpitime save saved
    says 'there are no journals in'
    start mpirun -n 2 mpitime "$ENDINGS" hang
    ready 2
    job 0 mpitime save early
    [[ $output == "Saved 2 journals in early/"*".$(hostname).journals" ]]
    sleep 0.5
    job 0 mpitime save late --job "$(mpitime top --json | jq -r .job.id)"
    job 0 mpitime report early -o early.json
    job 0 mpitime report early late -o both.json
    has_the_ending both.json 2
    holds both.json '.ranks[0].open_for >= $early[0].ranks[0].open_for + 0.49' --slurpfile early early.json
}
