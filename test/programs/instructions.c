/* Regions of a known number of instructions. `instructions SCENARIO`, also with MPI. */
#include <errno.h>
#include <inttypes.h>
#include <mpitime.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

/* Runs `count` instructions, an even number, and one or two to set that up. */
__attribute__((always_inline)) static inline void run(uint64_t count)
{
    uint64_t rounds = count / 2;
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void forms(void)
{
    MPITIME_BEGIN("empty");
    MPITIME_END("empty");
    mpitime_begin("empty, by name");
    mpitime_end("empty, by name");
    {
        MPITIME_SCOPE("empty scope");
    }
    MPITIME_PHASE("empty phase");
    MPITIME_PHASE("phase");
    run(3000);
    MPITIME_PHASE_END();

    MPITIME_BEGIN("outer");
    run(1000000);
    for (int i = 0; i < 100; i++) {
        MPITIME_BEGIN("inner");
        run(2000);
        MPITIME_END("inner");
    }
    MPITIME_END("outer");

    double so_far = 0;
    MPITIME_BEGIN("asks");
    run(4000);
    mpitime_query("outer", &so_far, NULL);
    MPITIME_END("asks");
    printf("%.0f\n", so_far);
}

static void *work(void *count)
{
    for (int i = 0; i < 10; i++) {
        MPITIME_BEGIN("work");
        run(*(uint64_t *)count / 10);
        MPITIME_END("work");
    }
    return NULL;
}

static pthread_barrier_t meeting;

static void *work_together(void *count)
{
    MPITIME_BEGIN("arrive"); /* so that each has a lane before any ends */
    MPITIME_END("arrive");
    pthread_barrier_wait(&meeting);
    return work(count);
}

static void *stay_open(void *unused)
{
    MPITIME_BEGIN("open");
    run(6000);
    MPITIME_BEGIN("done");
    run(2000);
    MPITIME_END("done");
    pthread_barrier_wait(&meeting);
    pause();
    return unused;
}

static void threads(void)
{
    uint64_t counts[] = {1000000, 2000000, 3000000};
    pthread_t workers[3];
    pthread_barrier_init(&meeting, NULL, 3);
    MPITIME_BEGIN("main");
    for (int i = 0; i < 3; i++) {
        pthread_create(&workers[i], NULL, work_together, &counts[i]);
    }
    for (int i = 0; i < 3; i++) {
        pthread_join(workers[i], NULL);
    }
    MPITIME_END("main");
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&workers[0], NULL, stay_open, NULL);
    pthread_barrier_wait(&meeting);
    run(50000000);
}

static sigjmp_buf way_back;

static void on_signal(int number)
{
    if (number == SIGUSR2) {
        siglongjmp(way_back, 1);
    }
}

static void signals(void)
{
    signal(SIGUSR1, on_signal);
    signal(SIGUSR2, on_signal);
    MPITIME_BEGIN("signals");
    raise(SIGUSR1);
    if (!sigsetjmp(way_back, 1)) {
        raise(SIGUSR2);
    }
    MPITIME_END("signals");
    for (int descriptor = 3; descriptor < 1024; descriptor++) {
        close(descriptor);
    }
    work(&(uint64_t){10000});
}

static void zeroed(void)
{
    work(&(uint64_t){10000});
    CALLGRIND_DUMP_STATS;
    work(&(uint64_t){10000});
}

static const char *name_of(int status)
{
    return status == 0 ? "ok" : status == ENOTSUP ? "ENOTSUP" : status == EBUSY ? "EBUSY" : "other";
}

/* Prints the two statuses, and the count, which stays 7 if there is none. */
__attribute__((always_inline)) static inline void count(uint64_t instructions)
{
    uint64_t counted = 7;
    errno = EDOM;
    int started = mpitime_instructions_start();
    if (instructions > 0) {
        run(instructions);
    }
    int stopped = mpitime_instructions_stop(&counted);
    if (errno != EDOM) {
        abort();
    }
    printf("%s %s %" PRIu64 "\n", name_of(started), name_of(stopped), counted);
}

static void direct(void)
{
    count(0);
    count(1000000);
}

/* Parent and child ask at the same time, for different counts. */
static void forked(void)
{
    count(2000);
    fflush(stdout);
    pid_t child = fork();
    for (int i = 0; i < 40; i++) {
        if (child == 0) {
            count(4000);
        } else {
            count(2000);
        }
    }
    if (child == 0) {
        exit(0);
    }
    waitpid(child, NULL, 0);
}

static void misuse(void)
{
    uint64_t counted = 7;
    int statuses[5];
    statuses[0] = mpitime_instructions_stop(&counted);
    statuses[1] = mpitime_instructions_start();
    statuses[2] = mpitime_instructions_start();
    statuses[3] = mpitime_instructions_stop(NULL);
    CALLGRIND_DUMP_STATS;
    statuses[4] = mpitime_instructions_stop(&counted);
    printf("%d %s %s %d %s %" PRIu64 "\n", statuses[0] == EINVAL, name_of(statuses[1]),
           name_of(statuses[2]), statuses[3] == EINVAL, name_of(statuses[4]), counted);
}

#ifdef WITH_MPI
/* Rank 0 comes late, so that the others poll. */
static void ranks(void)
{
    int rank = 0;
    double values[2] = {1, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        usleep(100000);
    }
    uint64_t own = 100000 * (uint64_t)(rank + 1);
    MPITIME_BEGIN("step");
    run(own);
    MPITIME_BEGIN("barrier");
    MPI_Barrier(MPI_COMM_WORLD);
    MPITIME_END("barrier");
    MPI_Allreduce(values, values + 1, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPITIME_END("step");
    printf("%.0f\n", values[1]);
}

static void dies(void)
{
    ranks();
    MPITIME_BEGIN("open");
    run(5000);
    MPI_Barrier(MPI_COMM_WORLD);
    MPITIME_BEGIN("innermost");
    MPI_Abort(MPI_COMM_WORLD, 3);
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"forms", forms},   {"threads", threads}, {"signals", signals}, {"zeroed", zeroed},
        {"direct", direct}, {"forked", forked},   {"misuse", misuse},
#ifdef WITH_MPI
        {"ranks", ranks},   {"dies", dies},
#endif
    };
#ifdef WITH_MPI
    int around = argc > 2;
    if (around) {
        MPITIME_PHASE("around MPI_Init");
    }
    MPI_Init(&argc, &argv);
    if (around) {
        MPITIME_PHASE_END();
    }
#endif
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
        }
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
