/* An MPI job that does nothing. Each rank prints its seconds in MPI_Init, and its peak in kB. */
#include "bench/bench.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    double start = bench_now();
    bench_wake_caliper();
    MPI_Init(&argc, &argv);
    double seconds = bench_now() - start;
    MPI_Finalize();

    /* Not getrusage, whose peak carries over from the process before an exec. */
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            /* Without its tab, at which mpirun may mix the ranks' lines. */
            printf("rank: %.6f %ld\n", seconds, strtol(line + strlen("VmHWM:"), NULL, 10));
        }
    }
    return status ? fclose(status) : 1;
}
