#!/usr/bin/env bats
# Regions that are too hot and tiny to clock: their counts stay exact, and their time is an estimate.
# shellcheck disable=SC2016,SC2154
load common

setup() {
    not_sanitized "no region is tiny under them"
    plain_setup
}

# tiny SCENARIO [FLAGS...]
tiny() {
    job 0 mpitime -o r.json "${@:2}" mpirun -n 1 "$PROGRAMS/tiny" "$1"
}

# has FILTER: with $own, the program's figures; $outer and $tiny, the regions.
has() {
    holds r.json 'def error: .time.mean * ([.estimated, 0.05] | max);
        row(["outer"]) as $outer | first(row(["outer", "tiny"]), null) as $tiny | '"$1" --argjson own "${output:-null}"
}

@test "a hot region has an exact count and a marked estimate, and its parent an exact time" {
    tiny plain
    has '$tiny.calls == 4000000 and $tiny.estimated > 0 and $tiny.time.mean <= $outer.time.mean
        and $tiny.time.mean > 0.5 * $own.outer
        and ($outer | has("estimated") | not) and ($outer.time.mean | near($own.outer; 0.002))'
    has 'all(.functions[]; .samples < 3 or (.object | startswith("linux-vdso") | not))'
    says "estimated, +-"
    job 0 mpitime report r.json --sort name -o r.txt -o r.csv
    grep -qE '^ +tiny .* ~[0-9]' r.txt
    /usr/bin/python3 -c 'import pandas
rows = pandas.read_csv("r.csv").set_index("name")
assert rows.time_error.tiny > 0 and rows.time_error.outer == 0'
    job 0 mpitime report r.json -o again.json
    holds again.json '$first[0].regions[] as $old | row($old.path).estimated // 0 | near($old.estimated // 0; 1e-6)' \
        --slurpfile first r.json
}

@test "estimates are within their error of the shares that were planted" {
    tiny shares
    has '(row(["outer", "light"]) | error as $error | .estimated and (.time.mean | near($own.outer / 4; $error)))
        and (row(["outer", "heavy"]) | error as $error | .estimated and (.time.mean | near($own.outer / 2; $error)))'
}

@test "one long call among millions shows, whether it computes or is blocked" {
    for scenario in computes blocks; do
        tiny $scenario
        has '$tiny.calls == 4000000 and $tiny.estimated and ($tiny.call.max | near($own.long; 0.025))
            and $tiny.time.mean > $own.long + 0.5 * ($own.outer - $own.long)'
    done
}

@test "a hot region that gets a child, or whose time is asked for, goes back to the timer" {
    tiny queries_late
    has '$tiny.calls == 4000002 and $tiny.estimated'
    tiny nests
    has '$tiny.calls == 4000002 and $tiny.estimated and ($tiny.call.max | near($own.long; 0.025))
        and (row(["outer", "tiny", "child"]) | .calls == 1 and (.time.mean | near($own.long; 0.002)))
        and row(["outer", "tiny", "child", "MPI_Barrier"]).calls == 1'
}

@test "a pause within a hot region is left out" {
    tiny pauses
    has '$tiny.calls == 4000000 and $tiny.call.max < $own.long / 2
        and ($outer.time.mean | near($own.outer - $own.long; 0.002))'
}

@test "a job that dies in a hot region is reported there" {
    run mpitime -o r.json mpirun -n 1 "$PROGRAMS/tiny" dies
    output=
    has '.ranks[0].open == ["outer", "tiny"] and .ranks[0].open_for > 0.25 and $tiny.calls == 2000001'
}

@test "every call is clocked with basic detail, a timeline or counters, or if the program asks for the time" {
    local flags
    for flags in "--detail basic" "--trace t.trace.json" "--sampler ^perf,cputime"; do
        # shellcheck disable=SC2086
        tiny plain $flags
        has '$tiny.calls == 4000000 and ($tiny | has("estimated") | not)'
        rm -f t.trace.json
    done
    tiny queries
    has '$tiny.calls == 4000001 and ($tiny | has("estimated") | not)'
    tiny plain --counters faults
    has '$tiny | has("estimated") | not'
}
