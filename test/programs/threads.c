/* An unmodified program whose threads wait in every way. Each wait prints how long it took, as the
 * program sees it, in a line of JSON. With ANNOTATED, it is inside the region "all". */
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#ifdef ANNOTATED
#include <mpitime.h>
#else
#define MPITIME_SCOPE(name)
#endif

#define APART __attribute__((noinline))

enum {
    HOLD_MS = 100
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, checked, robust;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_spinlock_t spinner;
static pthread_barrier_t barrier;
static mtx_t c11;
static sem_t about_to_wait;
static char **arguments;

static struct timespec in_ms(long milliseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    long nanoseconds = time.tv_nsec + milliseconds % 1000 * 1000000;
    return (struct timespec){time.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000,
                             nanoseconds % 1000000000};
}

/* Defines the function NAME, which waits by CALL, must get RESULT, and then does RELEASE. */
#define WAITER(name, call, result, release)                                                        \
    APART static void *name(void *unused)                                                          \
    {                                                                                              \
        MPITIME_SCOPE("all");                                                                      \
        struct timespec soon = in_ms(HOLD_MS / 2);                                                 \
        struct timespec late = in_ms(60000);                                                       \
        (void)soon, (void)late;                                                                    \
        sem_post(&about_to_wait);                                                                  \
        double start = now();                                                                      \
        errno = EDOM;                                                                              \
        int got = (call);                                                                          \
        REQUIRE(errno == EDOM && got == (result));                                                 \
        printf("{\"function\": \"%s\", \"seconds\": %.9f}\n", #name, now() - start);               \
        release;                                                                                   \
        return unused;                                                                             \
    }

WAITER(plain, pthread_mutex_lock(&mutex), 0, pthread_mutex_unlock(&mutex))
WAITER(timed, pthread_mutex_timedlock(&mutex, &late), 0, pthread_mutex_unlock(&mutex))
WAITER(timed_out, pthread_mutex_timedlock(&mutex, &soon), ETIMEDOUT, (void)0)
WAITER(checking, pthread_mutex_lock(&checked), 0, pthread_mutex_unlock(&checked))
WAITER(sturdy, pthread_mutex_lock(&robust), 0, pthread_mutex_unlock(&robust))
WAITER(reader, pthread_rwlock_rdlock(&shared), 0, pthread_rwlock_unlock(&shared))
WAITER(writer, pthread_rwlock_timedwrlock(&shared, &late), 0, pthread_rwlock_unlock(&shared))
WAITER(spinning, pthread_spin_lock(&spinner), 0, pthread_spin_unlock(&spinner))
WAITER(standard, mtx_lock(&c11), thrd_success, (void)mtx_unlock(&c11))
WAITER(meeting, pthread_barrier_wait(&barrier) > 0, 0, (void)0)

static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
WAITER(idler, pthread_mutex_lock(&own) + pthread_cond_timedwait(&condition, &own, &soon), ETIMEDOUT,
       pthread_mutex_unlock(&own))

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, NULL) == 0);
    return thread;
}

/* Returns once it has waited for a while. */
static pthread_t start_waiter(void *(*function)(void *))
{
    pthread_t thread = start(function);
    sem_wait(&about_to_wait);
    nap(HOLD_MS);
    return thread;
}

#define HOLD(lock, waiter, unlock)                                                                 \
    do {                                                                                           \
        REQUIRE((lock) == 0);                                                                      \
        pthread_t thread = start_waiter(waiter);                                                   \
        REQUIRE((unlock) <= 0);                                                                    \
        pthread_join(thread, NULL);                                                                \
    } while (0)

static void every_wait(void)
{
    HOLD(pthread_mutex_lock(&mutex), plain, pthread_mutex_unlock(&mutex));
    HOLD(pthread_mutex_lock(&mutex), timed, pthread_mutex_unlock(&mutex));
    pthread_mutex_lock(&mutex);
    pthread_join(start_waiter(timed_out), NULL);
    pthread_mutex_unlock(&mutex);
    HOLD(pthread_mutex_lock(&checked), checking, pthread_mutex_unlock(&checked));
    HOLD(pthread_mutex_lock(&robust), sturdy, pthread_mutex_unlock(&robust));
    HOLD(pthread_rwlock_wrlock(&shared), reader, pthread_rwlock_unlock(&shared));
    HOLD(pthread_rwlock_rdlock(&shared), writer, pthread_rwlock_unlock(&shared));
    HOLD(pthread_spin_lock(&spinner), spinning, pthread_spin_unlock(&spinner));
    HOLD(mtx_lock(&c11), standard, mtx_unlock(&c11));
    HOLD(0, meeting, pthread_barrier_wait(&barrier));
    pthread_join(start_waiter(idler), NULL);
}

static void *die_holding(void *unused)
{
    pthread_mutex_lock(&robust);
    return unused;
}

static void *nothing(void *unused)
{
    return unused;
}

/* Whatever is unusual comes out as glibc has it. */
static void odd_results(void)
{
    struct timespec bad = {0, -1};
    struct timespec late = in_ms(60000);
    pthread_join(start(die_holding), NULL);
    printf("%d", pthread_mutex_lock(&robust));
    pthread_mutex_unlock(&robust);
    for (int i = 0; i < 3; i++) {
        printf(" %d", pthread_mutex_timedlock(&robust, &late));
    }
    printf(" %d", pthread_mutex_lock(&checked));
    printf(" %d", pthread_mutex_lock(&checked));
    printf(" %d", pthread_mutex_timedlock(&mutex, &bad));
    printf(" %d", pthread_mutex_timedlock(&mutex, &bad));
    printf(" %d", pthread_mutex_clocklock(&own, CLOCK_PROCESS_CPUTIME_ID, &late));
    printf(" %d", pthread_rwlock_timedrdlock(&shared, &bad));
    printf(" %d", pthread_rwlock_wrlock(&shared));
    printf(" %d", pthread_rwlock_rdlock(&shared));
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, (size_t)1 << 60);
    printf(" %d\n", pthread_create(&(pthread_t){0}, &huge, nothing, NULL));
}

static void unlock_own(void *unused)
{
    (void)unused;
    pthread_mutex_unlock(&own);
}

APART static void *cancelled(void *unused)
{
    pthread_mutex_lock(&own);
    pthread_cleanup_push(unlock_own, NULL);
    sem_post(&about_to_wait);
    pthread_cond_wait(&condition, &own);
    pthread_cleanup_pop(1);
    return unused;
}

APART static void *exiting(void *unused)
{
    pthread_setname_np(pthread_self(), "own name");
    nap(HOLD_MS);
    pthread_exit(unused);
}

APART static int of_c11(void *unused)
{
    return unused ? 0 : 42;
}

/* The last is still waiting when the program ends. */
static void fates(void)
{
    pthread_t thread = start_waiter(cancelled);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    pthread_join(start(exiting), NULL);
#ifndef __SANITIZE_THREAD__ /* which does not know thrd_create */
    thrd_t other;
    int result = 0;
    REQUIRE(thrd_create(&other, of_c11, NULL) == thrd_success);
    REQUIRE(thrd_join(other, &result) == thrd_success && result == 42);
#endif
    pthread_mutex_lock(&mutex);
    pthread_detach(start_waiter(plain));
    nap(3L * HOLD_MS);
}

APART static void *survivor(void *unused)
{
    nap(3L * HOLD_MS);
    return unused;
}

static void main_exits_first(void)
{
    start(survivor);
    pthread_exit(NULL);
}

static void deadlock(void)
{
    pthread_mutex_lock(&mutex);
    start_waiter(plain);
    (void)raise(SIGKILL);
}

static void fork_and_leave(void)
{
    pid_t child = fork();
    pthread_join(start(nothing), NULL);
    REQUIRE(child == 0 || waitpid(child, NULL, 0) == child);
    _exit(0);
}

/* The 3,000th waits. */
static void many(void)
{
    for (int i = 1; i <= 5000; i++) {
        if (i == 3000) {
            HOLD(pthread_mutex_lock(&mutex), plain, pthread_mutex_unlock(&mutex));
        } else {
            pthread_join(start(nothing), NULL);
        }
    }
}

APART static void *hammer(void *unused)
{
    static long count;
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&mutex);
        count++;
        void *volatile block = malloc(100);
        pthread_mutex_unlock(&mutex);
        free(block);
    }
    pthread_barrier_wait(&barrier);
    REQUIRE(count == 8 * 20000L);
    return unused;
}

static void contend(void)
{
    pthread_t threads[8];
    pthread_barrier_destroy(&barrier);
    pthread_barrier_init(&barrier, NULL, COUNT(threads));
    for (size_t i = 0; i < COUNT(threads); i++) {
        threads[i] = start(hammer);
    }
    for (size_t i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
    }
}

/* Runs a scenario of a copy of this program that it loads. */
static void load_late(void)
{
    int (*other)(int, char **) = dlsym(dlopen(arguments[0], RTLD_LAZY), "main");
    REQUIRE(other && dlsym(RTLD_NEXT, "main") == NULL && other(2, arguments) == 0);
}

static void init_mutex(pthread_mutex_t *which, int type, int robustness)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(which, &attributes);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(every_wait),       SCENARIO(odd_results), SCENARIO(fates),
        SCENARIO(main_exits_first), SCENARIO(deadlock),    SCENARIO(many),
        SCENARIO(contend),          SCENARIO(load_late),   SCENARIO(fork_and_leave)};
    {
        MPITIME_SCOPE("set up");
        init_mutex(&checked, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
        init_mutex(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
        pthread_spin_init(&spinner, PTHREAD_PROCESS_PRIVATE);
        pthread_barrier_init(&barrier, NULL, 2);
        REQUIRE(argc > 1 && mtx_init(&c11, mtx_timed) == thrd_success);
        sem_init(&about_to_wait, 0, 0);
    }
    arguments = argv + 2;
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    return 0;
}
