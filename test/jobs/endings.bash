# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of jobs that don't complete share.

ENDINGS=$PROGRAMS/endings

# Each test has its own journals, and leaves nothing running.
use_own_journals() {
    mkdir shm
    export OMPI_MCA_mpitime_journal_dir=$PWD/shm
    JOURNALS=$PWD/shm/mpitime-$EUID
    started=()
}

teardown() {
    local process
    for process in "${started[@]}" $(cat ready.* 2>/dev/null); do
        # Only while the number is still that of a process of this test.
        [[ $(readlink "/proc/$process/cwd") != "$BATS_TEST_TMPDIR"* ]] || kill -KILL "$process" 2>/dev/null || :
    done
    keep_results
    sanitizers_are_silent
}

# start COMMAND...: in the background, with its standard error in the file "text". Sets $command.
start() {
    env --default-signal "$@" </dev/null >/dev/null 2>text 3>&- &
    command=$!
    started+=("$command")
}

# finish: waits for it, and sets $status and $stderr.
finish() {
    status=0
    wait "$command" || status=$?
    stderr=$(tr -d '\0' <text) # prterun ends its message with a null byte
}

# ready RANKS: all of them are in their places.
ready() {
    local rank
    for ((rank = 0; rank < $1; rank++)); do
        wait_for test -e "ready.$rank"
    done
}

is_gone() {
    [[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat" 2>/dev/null) == Z ]]
}

all_gone() {
    local file
    for file in ready.*; do
        [[ ! -e $file ]] || wait_for is_gone "$(<"$file")"
    done
}

# has_the_ending FILE RANKS [NAME]: counts and places are those of test/programs/endings.c. NAME is
# what the last rank has open inside its region.
has_the_ending() {
    holds "$1" ".job.complete == false and .job.ranks == $2 and row([\"step\"]).calls == 25 * $2
        and row([\"step\", \"MPI_Barrier\"]).calls == 25 * $2
        and row([\"solve\", \"MPI_Allreduce\"]).calls == $2 - 1
        and (.ranks[:-1] | all(.open == [\"solve\", \"MPI_Allreduce\"]))
        and .ranks[-1].open == [\"write_checkpoint\"${3:+, \"$3\"}]"
}

# journal_of RANK
journal_of() {
    echo "$JOURNALS"/*_"$1"_*.journal
}

# overwrite FILE OFFSET BYTES: as for printf.
overwrite() {
    # shellcheck disable=SC2059
    printf "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
