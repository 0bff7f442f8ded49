/* What mpitime_report costs with many regions: collecting, and writing the JSON file. */
#include "bench/bench.h"

#include <mpitime_mpi.h>

enum {
    FIRST_REGIONS = 10000,
    GROWTH = 5,
    ROUNDS = 9
};

static double report_seconds(int regions, const char *output)
{
    for (int i = 0; i < regions; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %d", i);
        mpitime_begin(name);
        mpitime_end(name);
    }
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = bench_now();
        if (mpitime_report(MPI_COMM_WORLD, output) != 0) {
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
        times[round] = bench_now() - start;
    }
    return bench_median(times, ROUNDS);
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double first = report_seconds(FIRST_REGIONS, argv[1]);
    double second = report_seconds(GROWTH * FIRST_REGIONS, argv[1]);
    if (rank == 0) {
        char detail[32];
        snprintf(detail, sizeof detail, "%.0f ms", 1e3 * second);
        bench_line("report of 10,000 regions, 2 ranks, JSON", "", 1e3 * first, 35, "ms");
        bench_line("the same with 5 times the regions", detail, second / first, 1.3 * GROWTH, "x");
    }
    MPI_Finalize();
    return 0;
}
