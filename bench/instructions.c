/* What a region costs under the callgrind timer, against starting and stopping the instrumentation,
 * which is the usual way to count a stretch of code. */
#include "bench/bench.h"

#include <mpi.h>
#include <mpitime.h>
#include <stdbool.h>
#include <valgrind/callgrind.h>

enum {
    REPEATS = 100,
    ROUNDS = 21,
    DEPTH = 50
};

/* The ranks and valgrind leave a small machine no core to spare, so waiting for one is left out. */
static double processor_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* NOLINTNEXTLINE(misc-no-recursion): callgrind's answer can grow with the call stack */
__attribute__((noinline)) static double time_region(int depth)
{
    if (depth > 0) {
        volatile double seconds = time_region(depth - 1);
        return seconds;
    }
    double start = processor_time();
    for (int i = 0; i < REPEATS; i++) {
        MPITIME_BEGIN("region");
        MPITIME_END("region");
    }
    return (processor_time() - start) / REPEATS;
}

static double median_region(int depth)
{
    double rounds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        rounds[round] = time_region(depth);
    }
    return bench_median(rounds, ROUNDS);
}

/* Each switch throws away all translated code, so it costs more the more code the program runs. */
static double median_switch(bool with_mpi)
{
    double rounds[ROUNDS];
    double values[2] = {0, 0};
    for (int round = 0; round < ROUNDS; round++) {
        double start = processor_time();
        CALLGRIND_STOP_INSTRUMENTATION;
        if (with_mpi) {
            PMPI_Allreduce(values, values + 1, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
        CALLGRIND_START_INSTRUMENTATION;
        CALLGRIND_DUMP_STATS;
        rounds[round] = processor_time() - start;
    }
    return bench_median(rounds, ROUNDS);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double shallow = median_region(0);
    double deep = median_region(DEPTH);
    uint64_t calls = 0;
    if (!RUNNING_ON_VALGRIND || mpitime_query("region", NULL, &calls) != 0 ||
        calls != 2UL * ROUNDS * REPEATS) {
        fprintf(stderr, "the regions were not counted; use mpitime --timer callgrind\n");
        return 1;
    }
    /* Last, since this spoils the counts, of which the job then warns. */
    double bare = median_switch(false);
    double switching = median_switch(true);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Finalize();
    if (rank != 0) {
        return 0;
    }
    bench_line("callgrind: a region", "", 1e3 * shallow, 0.25, "ms");
    bench_line("callgrind: the same, 50 calls deep", "", 1e3 * deep, 0.25, "ms");
    bench_line("callgrind: start, dump and stop", "", 1e3 * bare, 0, "ms");
    bench_line("callgrind: the same, and an MPI_Allreduce", "", 1e3 * switching, 0, "ms");
    bench_line("callgrind: 70 regions against that", "", 70 * shallow / switching, 1, "x");
    return 0;
}
