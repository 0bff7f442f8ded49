/* A job that does not complete. Each rank makes 25 steps with a barrier; then the last goes into
 * "write_checkpoint" and ends as its first argument says, while the others wait for it in
 * "solve" > MPI_Allreduce. Each writes its process number into ready.RANK once it is about there.
 */
#include "scenario.h"

#include <fcntl.h>
#include <mpi.h>
#include <mpitime.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STEPS = 25,
    SETTLING_MS = 400
};

static int rank, size;
static char **arguments; /* those after the scenario's name */

static void say_ready(void)
{
    char name[32];
    char draft[32];
    (void)snprintf(name, sizeof name, "ready.%d", rank);
    (void)snprintf(draft, sizeof draft, ".ready.%d", rank);
    FILE *file = fopen(draft, "w");
    REQUIRE(file && fprintf(file, "%d\n", (int)getpid()) > 0 && fclose(file) == 0);
    REQUIRE(rename(draft, name) == 0);
}

/* Returns in the last rank, once the others are waiting. */
static void part(void)
{
    for (int step = 0; step < STEPS; step++) {
        MPITIME_SCOPE("step");
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank < size - 1) {
        MPITIME_SCOPE("solve");
        say_ready();
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        return;
    }
    MPITIME_BEGIN("write_checkpoint");
    double start = now();
    for (int other = 0; other < size - 1; other++) {
        char name[32];
        (void)snprintf(name, sizeof name, "ready.%d", other);
        while (access(name, F_OK) != 0) {
            nap(5);
        }
    }
    nap(SETTLING_MS);
    say_ready();
    FILE *file = fopen("checkpoint_seconds", "w");
    REQUIRE(file && fprintf(file, "%f\n", now() - start) > 0 && fclose(file) == 0);
}

static void abort_job(void)
{
    part();
    MPI_Abort(MPI_COMM_WORLD, 9);
}

static void leave(void)
{
    part();
    exit(3);
}

static void get_signal(void)
{
    part();
    int number = (int)strtol(arguments[0], NULL, 10);
    (void)signal(number, SIG_DFL);
    REQUIRE(raise(number) == 0);
}

static void crash(void)
{
    part();
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

/* Until the file "go" appears; then the job completes. */
static void hang(void)
{
    part();
    if (rank == size - 1) {
        while (access("go", F_OK) != 0) {
            nap(10);
        }
        MPITIME_END("write_checkpoint");
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

static void *receive(void *unused)
{
    MPITIME_SCOPE("listen");
    say_ready();
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void hang_on_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, receive, NULL) == 0);
    pthread_join(thread, NULL);
}

/* Enters 5,000 regions, and then completes, or aborts with the status that it is given. */
static void grow(void)
{
    for (int i = 0; i < 5000; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "region %d", i);
        mpitime_begin(name);
        mpitime_end(name);
    }
    int status = (int)strtol(arguments[0], NULL, 10);
    if (status != 0) {
        MPI_Abort(MPI_COMM_WORLD, status);
    }
}

/* Makes calls for ever, on paths of which some are new. Before each, it counts it in the file
 * truth.RANK, as eight bytes for each of "outer", "inner", MPI_Barrier and the new ones. */
static void spin(void)
{
    char name[32];
    (void)snprintf(name, sizeof name, "truth.%d", rank);
    int file = open(name, O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, 4 * sizeof(uint64_t)) == 0);
    volatile uint64_t *begun =
        mmap(NULL, 4 * sizeof *begun, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    say_ready();
    for (uint64_t round = 0;; round++) {
        begun[0]++;
        MPITIME_SCOPE("outer");
        for (int i = 0; i < 4; i++) {
            begun[1]++;
            MPITIME_SCOPE("inner");
            begun[2]++;
            MPI_Barrier(MPI_COMM_SELF);
        }
        if (round % 64 == 0) {
            (void)snprintf(name, sizeof name, "new %d", (int)(round / 64 % 4000));
            begun[3]++;
            mpitime_begin(name);
            mpitime_end(name);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(abort_job), SCENARIO(leave),          SCENARIO(get_signal), SCENARIO(crash),
        SCENARIO(hang),      SCENARIO(hang_on_thread), SCENARIO(grow),       SCENARIO(spin)};
    bool threads = argc > 1 && strstr(argv[1], "thread");
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    arguments = argv + 2;
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    MPI_Finalize();
    return 0;
}
