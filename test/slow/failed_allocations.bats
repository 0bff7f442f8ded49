#!/usr/bin/env bats
# A seeded part of the sweep of failed_allocations.py. With ALLOCATION_TRIALS=100000, all of it.
load ../jobs/common

[[ -z ${ALLOCATION_TRIALS:-} ]] || unset BATS_TEST_TIMEOUT

# sweep PATTERN TRIALS [FLAG...]
sweep() {
    PROGRAMS=$PROGRAMS /usr/bin/python3 "$BATS_TEST_DIRNAME/failed_allocations.py" \
        --only "$1" --most "${ALLOCATION_TRIALS:-$2}" "${@:3}"
}

setup_file() {
    cc -O2 -D_GNU_SOURCE -shared -fPIC -o "$PROGRAMS/failing.so" "$TOP/test/programs/failing.c"
}

@test "a failed allocation harms no program without MPI, and spoils no report or diff" {
    sweep 'serial|mpitime (report|diff)' 500
}

@test "nor an MPI job, on rank 0, on another rank or in the command" {
    sweep mpirun 150
}

@test "a rank whose virtual clock can't start records nothing, rather than calls without their regions" {
    sweep 'virtual.*mpirun' 1000 --up-to 40
}
