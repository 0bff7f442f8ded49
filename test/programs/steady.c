/* Uses a little of everything, with the same calls and output in every run. Rank 0 exits with the
 * status in its first argument. The second is a limit on the size of files, from MPI_Init on. */
#include "scenario.h"

#include <mpitime.h>
#include <pthread.h>
#include <sys/resource.h>

enum {
    STEPS = 5,
    NAMES = 400 /* enough for the journal and its tables to grow */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#ifdef WITHOUT_MPI
static int exchange(int value)
{
    return value;
}
#else
#include <mpi.h>

static int exchange(int value)
{
    int rank = 0;
    int size = 0;
    int got[2] = {0};
    MPI_Comm ring;
    MPI_Request requests[4];
    MPI_Comm_dup(MPI_COMM_WORLD, &ring);
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &size);
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    value += rank;
    MPI_Irecv(&got[0], 1, MPI_INT, previous, 0, ring, &requests[0]);
    MPI_Issend(&value, 1, MPI_INT, next, 0, ring, &requests[1]);
    MPI_Recv_init(&got[1], 1, MPI_INT, previous, 1, ring, &requests[2]);
    MPI_Send_init(&value, 1, MPI_INT, next, 1, ring, &requests[3]);
    MPI_Startall(2, &requests[2]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); // NOLINT(*MPI-Checker): it knows no MPI_Start
    MPI_Request_free(&requests[2]);
    MPI_Request_free(&requests[3]);
    value = got[0] + 3 * got[1];
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, ring);
    MPI_Comm_free(&ring);
    return value;
}
#endif

static void *help(void *unused)
{
    MPITIME_SCOPE("help");
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static int work(void)
{
    pthread_t helper;
    pthread_mutex_lock(&lock);
    REQUIRE(pthread_create(&helper, NULL, help, NULL) == 0);
    MPITIME_PHASE("nap");
    nap(5);
    MPITIME_PHASE("solve");
    pthread_mutex_unlock(&lock);
    pthread_join(helper, NULL);

    int value = 1;
    for (int step = 0; step < STEPS; step++) {
        MPITIME_SCOPE("step");
        value = exchange(value + step);
    }
    MPITIME_SAMPLE_LOCAL (int i = 0, i < STEPS, i++, 2, 0) {
        now();
    }
    for (int i = 0; i < NAMES; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "part %d", i);
        mpitime_begin(name);
        mpitime_end(name);
    }
    MPITIME_PHASE_END();
    return value;
}

int main(int argc, char **argv)
{
    int rank = 0;
#ifndef WITHOUT_MPI
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    if (argc > 2) {
        rlim_t bytes = strtoul(argv[2], NULL, 10);
        REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}) == 0);
    }
    int value = work();
#ifndef WITHOUT_MPI
    MPI_Finalize();
#endif
    if (rank != 0) {
        return 0;
    }
    printf("the answer is %d\n", value);
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
