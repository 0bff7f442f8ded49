/* An annotated program for timelines. */
#include "scenario.h"

#include <mpi.h>
#include <mpitime.h>
#include <pthread.h>

static int rank;
static char **arguments; /* those after the scenario's name */

static long long date(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec % 1000000 * 1000000000LL + time.tv_nsec;
}

/* Writes dates.RANK: the date just before and just after each begin of "mark", in nanoseconds. That
 * clock is the same in all time namespaces. */
static void marks(void)
{
    char name[32];
    (void)snprintf(name, sizeof name, "dates.%d", rank);
    FILE *file = fopen(name, "w");
    REQUIRE(file);
    for (int i = 0; i < 200; i++) {
        nap(i % 10 == 0 ? 25 : 0);
        long long before = date();
        MPITIME_BEGIN("mark");
        long long after = date();
        MPITIME_END("mark");
        REQUIRE(fprintf(file, "[%lld, %lld]\n", before, after) > 0);
    }
    REQUIRE(fclose(file) == 0);
}

static void *help(void *unused)
{
    MPITIME_SCOPE("a \"helper\"\n\xff");
    return unused;
}

static void nested(void)
{
    MPITIME_SCOPE("solve");
    for (int step = 0; step < 5; step++) {
        MPITIME_SCOPE("step");
        mpitime_begin("made");
        MPI_Barrier(MPI_COMM_WORLD);
        mpitime_end("made");
    }
    MPI_Pcontrol(0);
    nap(50);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, help, NULL) == 0);
    pthread_join(thread, NULL);
}

static void flood(void)
{
    MPITIME_SCOPE("all");
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--) {
        MPITIME_SCOPE("one");
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(marks), SCENARIO(nested), SCENARIO(flood)};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    arguments = argv + 2;
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    MPI_Finalize();
    return 0;
}
