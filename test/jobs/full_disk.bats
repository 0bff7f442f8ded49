#!/usr/bin/env bats
# Whatever can't be written, the program keeps its output and status, and old files stay whole.
# shellcheck disable=SC2016,SC2154
load common

SERIAL=("$PROGRAMS/steady_serial" 7)
RANKS=(mpirun -n 2 "$PROGRAMS/steady" 7)
# The flags and folders of a job that writes everything.
WRITING=(env OMPI_MCA_mpitime_archive=archive mpitime -o output/r.json -o output/r.html
    --trace trace/t.json --journal-dir journal --rescue rescue)

setup() {
    plain_setup
    mkdir output archive trace journal rescue
    export OMPI_MCA_odls_base_sigkill_timeout=0 # or mpirun waits for seconds after a status of 7
}

# The answers are those of the programs without us.
has_its_answer() {
    [[ $status == 7 && $output == "the answer is $1"* ]] || {
        echo "status $status, and output: $output"
        return 1
    }
}

# with_full FOLDER COMMAND...: the folder has an old r.json and t.json, and no room. Standard output
# gets the names and contents of the files that it has afterwards.
with_full() {
    unshare --mount true 2>/dev/null || skip "needs namespaces"
    run --separate-stderr unshare --mount sh -c 'folder=$1 && shift &&
        mount -t tmpfs -o size=8k none "$folder" && echo old | tee "$folder/r.json" >"$folder/t.json" || exit
        "$@"; status=$?; cd "$folder" && find . -type f | sort | xargs grep -H ""; exit $status' sh "$@"
    [[ $output == *$'./r.json:old\n./t.json:old' && $(grep -c '^\./' <<<"$output") == 2 ]]
}

# fills FOLDER ANSWER RANKS COMMAND...
fills() {
    rm -f output/* trace/* archive/*
    with_full "$1" "${WRITING[@]}" "${@:4}"
    has_its_answer "$2"
    reports 1
    grep -qE "^  nap .* $3 +[0-9.]+ m?s " <<<"$stderr"
    [[ $1 == output ]] || holds output/r.json "row([\"solve\", \"step\"]).calls == 5 * $3"
    [[ $1 == archive ]] || holds archive/*.json "row([\"solve\", \"step\"]).calls == 5 * $3"
    [[ $1 == trace ]] || holds trace/t.json "[.traceEvents[] | select(.name == \"step\")] | length == 5 * $3"
    case $1 in
    archive | rescue) says_times 0 'No space' ;; # the site's trouble; and nothing was to be rescued
    *) says 'No space left on device' ;;
    esac
}

@test "a full disk under any one folder costs only that folder's files" {
    for folder in output archive trace journal rescue; do
        fills $folder 11 1 "${SERIAL[@]}"
        fills $folder 56836 2 "${RANKS[@]}"
    done
}

@test "a job that dies with its rescue folder full keeps its status, and has its report" {
    with_full rescue mpitime --journal-dir journal --rescue rescue -o r.json mpirun -n 2 "$PROGRAMS/endings" abort_job
    ((status == 9))
    holds r.json '.job.complete == false and row(["step"]).calls == 50'
}

@test "a limit on the size of files kills neither a rank nor the command" {
    not_sanitized "it would cut their reports short"
    local limited=(bash -c 'ulimit -f "$0" && exec "$@"')
    echo old | tee output/r.json output/r.html >trace/t.json
    for kilobytes in 0 1 20; do
        # Standard error is a file here, which the limit would hold for too.
        run "${limited[@]}" $kilobytes "${WRITING[@]}" "${SERIAL[@]}"
        [[ $status == 7 && $output == *'the answer is 11'* && $output == *"r.json: File too large"* ]]
    done
    # MPI's own files are larger, so the limit comes after MPI_Init.
    run --separate-stderr mpirun -n 2 mpitime -o output/r.json --trace trace/t.json "$PROGRAMS/steady" 7 20000
    has_its_answer 56836
    says 'r.json: File too large'
    says 't.json: File too large'
    [[ $(cat output/* trace/*) == $'old\nold\nold' && -z $(find . -name '.mpitime*') ]]
}

@test "a standard error that is closed, full or a broken pipe costs only the text" {
    for way in 'close STDERR' 'open STDERR, ">", "/dev/full"' 'pipe my $r, my $w; close $r; open STDERR, ">&", $w'; do
        local spoilt=(perl -e "$way; exec @ARGV")
        run "${spoilt[@]}" mpitime -o serial.json "${SERIAL[@]}"
        has_its_answer 11
        [[ $way != close* ]] || built_for "Open MPI" || continue # Hydra itself fails without one
        # With a status of 7, mpirun would have its own message to write.
        run -0 "${spoilt[@]}" mpitime -o outer.json mpirun -n 2 "$PROGRAMS/steady"
        [[ $output == 'the answer is 56836' ]]
        run --separate-stderr mpirun -n 2 "${spoilt[@]}" mpitime -o inner.json "$PROGRAMS/steady" 7
        has_its_answer 56836
        [[ $(jq '.regions[] | select(.path == ["nap"]).calls' {serial,outer,inner}.json) == $'1\n2\n2' ]]
        rm ./*.json
    done
}

@test "report and diff fail if their standard output is full" {
    job 7 mpitime -o r.json "${SERIAL[@]}"
    job 125 sh -c 'mpitime report r.json >/dev/full'
    says 'No space left on device'
    job 2 sh -c 'mpitime diff r.json r.json >/dev/full'
    says 'No space left on device'
}
