# The threaded tests once more, with libmpitime and the programs built for ThreadSanitizer.
# shellcheck disable=SC2016,SC2154
load ../jobs/common

BUILD=$TOP/build/tsan
FLAGS=(-O1 -g -fsanitize=thread)

# It needs a fixed layout of memory, which not every kernel and container allows.
sanitized() {
    TSAN_OPTIONS='exitcode=66 atexit_sleep_ms=0 report_thread_leaks=0' setarch -R "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    echo 'int racy; void *run(void *none) { racy++; return none; }
        int main(void) { pthread_t other; pthread_create(&other, 0, run, 0); usleep(100000); racy++; }' >racy.c
    cc "${FLAGS[@]}" -include pthread.h -include unistd.h -o racy racy.c || skip "needs ThreadSanitizer"
    run sanitized ./racy
    [[ $output == *'data race'* ]] || skip "ThreadSanitizer can't run here"

    mkdir -p "$BUILD"
    [[ -f $BUILD/Makefile ]] || (cd "$BUILD" && "$TOP/configure" --quiet --without-mpi CFLAGS="${FLAGS[*]}")
    make --silent -j"$(nproc)" -C "$BUILD" libmpitime.la test/unit/recorder-real >make.log
    cc "${FLAGS[@]}" -D_GNU_SOURCE -DANNOTATED -I"$TOP/include" -o threads "$TOP/test/programs/threads.c" \
        -L"$BUILD/.libs" -Wl,--disable-new-dtags,-rpath,"$BUILD/.libs" -lmpitime
}

@test "the recorder's threads have no races" {
    sanitized "$BUILD/test/unit/recorder-real"
}

@test "nor have waits, and threads' starts and ends" {
    export OMPI_MCA_mpitime_enable=1 OMPI_MCA_mpitime_locks=1 OMPI_MCA_mpitime_output=r.json
    for scenario in every_wait fates contend many; do
        job 0 sanitized "$BATS_FILE_TMPDIR/threads" $scenario
        holds r.json '(.threads | length) > 2 and any(.regions[]; .kind == "lock")'
    done
}
