/* Spends CPU time in functions, and writes down how much by its own clock: hot CASE. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline)) static
#define INLINED __attribute__((always_inline)) static inline

/* One line, so that a test knows the hottest. */
/* clang-format off */
#define SPIN(steps) for (volatile long step = 0; step < (steps); step++) {}
/* clang-format on */

enum {
    ROUNDS = 50,
    STEPS = 500000
};

static int rank;
static volatile int calls; /* keeps a call from being the last thing that a function does */

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* While it is set, only a handler runs with a signal blocked. */
static _Thread_local volatile bool blocks_nothing;

static void refuse_handlers(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (blocks_nothing && sigismember(&blocked, SIGURG)) {
        abort();
    }
}

/* UCX and Open MPI replace these too, with functions that take a lock. */
void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    refuse_handlers();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}

int munmap(void *addr, size_t len)
{
    refuse_handlers();
    return (int)syscall(SYS_munmap, addr, len);
}

/* Repeats the call for so many seconds of CPU time. */
#define FOR(seconds, call)                                                                         \
    for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;) {                           \
        call;                                                                                      \
    }

SEPARATE void heavy(long steps){
    SPIN(3 * steps) /* the line of heavy */
}

INLINED void folded_in(long steps){
    SPIN(2 * steps) /* the line of folded_in */
}

SEPARATE void host(long steps)
{
    folded_in(steps);
    calls++;
}

SEPARATE void uneven(long steps){SPIN(steps + 1)}

SEPARATE void recursive(int levels) /* NOLINT(misc-no-recursion) */
{
    levels > 0 ? recursive(levels - 1) : heavy(STEPS);
    calls++;
}

static void mix(long rounds)
{
    double times[3] = {0};
    for (long round = 0; round < rounds; round++) {
        double start = cpu_seconds();
        recursive(3);
        double second = cpu_seconds();
        host(STEPS);
        double third = cpu_seconds();
        uneven(rank == 1 ? 2 * STEPS : 0);
        times[0] += second - start, times[1] += third - second, times[2] += cpu_seconds() - third;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("{\"heavy\": %f, \"folded_in\": %f, \"uneven\": %f}\n", times[0], times[1], times[2]);
}

static pthread_barrier_t started;

static void *run_early(void *unused)
{
    pthread_barrier_wait(&started);
    FOR(0.2, heavy(STEPS / 10))
    return unused;
}

static void *run_late(void *unused)
{
    FOR(0.1, uneven(STEPS / 10))
    return unused;
}

static void *run_deaf(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    FOR(0.7, heavy(STEPS / 10))
    return unused;
}

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
}

/* Each is unloaded before the next, which the loader then puts at the same address. */
static void run_plugins(char **paths)
{
    for (; *paths; paths++) {
        void *plugin = dlopen(*paths, RTLD_NOW);
        void (*work)(long) = plugin ? (void (*)(long))dlsym(plugin, "work") : NULL;
        if (!work) {
            abort();
        }
        FOR(0.15, work(STEPS / 10))
        dlclose(plugin);
    }
}

static void copy_memory(void)
{
    static char from[1 << 20];
    static char to[sizeof from];
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    FOR(0.2, copy(to, from, sizeof to))
    FOR(0.1, heavy(STEPS / 10))
    nanosleep(&(struct timespec){0, 200000000}, NULL);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "mix";
    pthread_t early = 0;
    if (strcmp(name, "threads") == 0) {
        pthread_barrier_init(&started, NULL, 2);
        pthread_create(&early, NULL, run_early, NULL);
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (early) {
        pthread_barrier_wait(&started);
        run_thread(run_late);
        pthread_join(early, NULL);
    } else if (strcmp(name, "deaf") == 0) {
        run_thread(run_deaf);
    } else if (strcmp(name, "plugins") == 0) {
        run_plugins(argv + 2);
    } else if (strcmp(name, "memory") == 0) {
        copy_memory();
    } else if (strcmp(name, "pause") == 0) {
        FOR(0.1, uneven(STEPS / 10))
        MPI_Pcontrol(0);
        FOR(0.1, heavy(STEPS / 10))
        MPI_Pcontrol(1);
    } else if (strcmp(name, "halves") == 0) {
        blocks_nothing = true;
        FOR(strtod(argv[2], NULL), heavy(STEPS))
        FOR(strtod(argv[2], NULL), host(STEPS))
        blocks_nothing = false;
    } else if (strcmp(name, "mix") == 0) {
        mix(argc > 2 ? strtol(argv[2], NULL, 10) : ROUNDS);
    } else {
        FOR(0.2, recursive(strcmp(name, "deep") == 0 ? 1000 : 0))
    }
    if (strcmp(name, "kill") == 0) {
        raise(SIGKILL);
    }
    return MPI_Finalize();
}
