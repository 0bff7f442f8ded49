# Each rank's time in the heaviest regions.
# shellcheck disable=SC2016,SC2154
load common
load endings

# agrees_with_spreads FILE: the reduction found these by another way, and no region left out is heavier.
agrees_with_spreads() {
    holds "$1" '.regions |= map(select(.path[1] != "teardown, timed on one rank"))
        | .job.ranks as $size | (.regions | map(select(.self_by_rank))) as $chosen
        | ($chosen | length) == ([32, (.regions | map(select(.self.max > 0)) | length)] | min)
        and ($chosen | map(.self.max) | min) >= (.regions | map(select(.self_by_rank | not).self.max) | max // 0)
        and ($chosen | all(. as {$self, $ranks, self_by_rank: $all} | ($all - [null]) as $times
            | ($all | length) == $size and ($times | length) == $ranks
            and $all[$self.max_rank] == $self.max and $all[$self.min_rank] == $self.min
            and ($times | add / length | near($self.mean; 1e-8))))'
}

@test "each rank's time agrees with its own clock, and survives a reading" {
    job 0 mpitime -o r.json mpirun -n 3 "$PROGRAMS/regions" uneven
    agrees_with_spreads r.json
    holds r.json 'row(["solve", "work"]).self_by_rank as $times | $own | length == 3
        and all($times[.rank] >= .least - 2e-6 and $times[.rank] <= .most + 2e-6)' \
        --argjson own "$(jq -s . <<<"$output")"
    mpitime report r.json -o again.json
    diff <(jq '.regions[].self_by_rank' r.json) <(jq '.regions[].self_by_rank' again.json)
}

@test "a rank that did not enter a region has null" {
    job 0 mpitime -o r.json mpirun -n 1 env OMPI_MCA_mpitime_exclude=work "$PROGRAMS/regions" uneven : \
        -n 1 "$PROGRAMS/regions" uneven
    agrees_with_spreads r.json
    holds r.json 'row(["solve", "work"]).self_by_rank | .[0] == null and .[1] > 0.1'
}

@test "a single rank has no times by rank" {
    job 0 mpitime -o r.json mpirun -n 1 "$PROGRAMS/regions" uneven
    holds r.json '.regions | length > 0 and all(has("self_by_rank") | not)'
}

@test "a job that dies has them from its journals, with null for a rank that left none" {
    use_own_journals
    start mpirun -n 3 mpitime "$ENDINGS" abort_job
    finish
    all_gone
    rm "$(journal_of 0)"
    job 0 mpitime report "$JOURNALS" -o r.json
    agrees_with_spreads r.json
    holds r.json '[.regions[].self_by_rank // empty] | length > 0 and all(.[0] == null)'
}

@test "so does one whose regions are too many for the memory that is set aside" {
    use_own_journals
    start mpitime -o r.json mpirun -n 3 "$PROGRAMS/crowded"
    finish
    holds r.json '.job.complete == false and (.regions | length) > 40000'
    agrees_with_spreads r.json
}

@test "bad times by rank are refused by their place" {
    node "$TOP/test/page/invent.js" 2 2 1 40 >good.json
    refused() {
        jq "$1" good.json >r.json
        run ! --separate-stderr mpitime report r.json
        says "r.json: $2"
    }
    refused '.regions[1].self_by_rank = [1]' 'regions[1].self_by_rank should be an array as long as ranks'
    refused '.regions[1].self_by_rank[1] = -1' 'regions[1].self_by_rank[1] should be a number'
    refused '.regions[].self_by_rank = [1, 2]' 'regions[32].self_by_rank should be in at most 32 regions'
}
