/* What a region costs with counters. */
#include "bench/bench.h"

#include <mpitime.h>

enum {
    CALLS = 2000,
    ROUNDS = 51
};

static double region_seconds(void)
{
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = bench_now();
        for (int call = 0; call < CALLS; call++) {
            MPITIME_BEGIN("region");
            MPITIME_END("region");
        }
        times[round] = (bench_now() - start) / CALLS;
    }
    return bench_median(times, ROUNDS);
}

int main(int argc, char **argv)
{
    double seconds = region_seconds();
    uint64_t calls = 0;
    if (argc != 2 || mpitime_query("region", &(double){0}, &calls) != 0 ||
        calls != (uint64_t)ROUNDS * CALLS) {
        fprintf(stderr, "bench: run it as `mpitime --counters LIST bench-counters LIST`\n");
        return 1;
    }
    char name[64];
    snprintf(name, sizeof name, "region with %s", argv[1]);
    bench_line(name, "", 1e6 * seconds, 0, "us");
    return 0;
}
