/* An unmodified program that keeps threads busy, with MPI or without. Each rank prints the CPUs
 * that the kernel allows it. `placed MILLISECONDS...` gives the work of each thread, rank by rank.
 */
#include "scenario.h"

#ifndef WITHOUT_MPI
#include <mpi.h>
#endif

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void work(double seconds)
{
#pragma omp parallel
    for (double end = thread_seconds() + seconds; thread_seconds() < end;) {
    }
}

static void print_cpus(int rank)
{
    char line[4096];
    char cpus[sizeof line];
    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    while (fgets(line, sizeof line, status)) {
        if (sscanf(line, "Cpus_allowed_list: %4095s", cpus) == 1) {
            printf("{\"rank\": %d, \"cpus\": \"%s\"}\n", rank, cpus);
        }
    }
    fclose(status);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int rank = 0;
#ifndef WITHOUT_MPI
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    print_cpus(rank);
    if (argc > 1) {
        work(strtod(argv[1 + rank % (argc - 1)], NULL) / 1e3);
    }
#ifndef WITHOUT_MPI
    MPI_Finalize();
#endif
    return 0;
}
