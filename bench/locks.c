/* What --locks adds to a lock that is free, and how truly it times one that is not. With the
 * argument "off", what is added without the flag. */
#include "bench/bench.h"

#include <dlfcn.h>
#include <mpitime.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>

enum {
    REPEATS = 8000,
    ROUNDS = 301,
    WAITS = 20,
    HOLD_NS = 10000000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int (*bare_lock)(pthread_mutex_t *);
static sem_t go, about_to_wait, done;
static double waited;

static double time_pairs(int bare)
{
    double start = bench_now();
    for (int i = 0; bare && i < REPEATS; i++) {
        bare_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    for (int i = 0; !bare && i < REPEATS; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    return (bench_now() - start) * 1e9 / REPEATS;
}

static void show_added(const char *name, double target)
{
    double bare[ROUNDS];
    double added[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        bare[round] = time_pairs(1);
        added[round] = time_pairs(0) - bare[round];
    }
    char detail[32];
    snprintf(detail, sizeof detail, "to %.1f ns", bench_median(bare, ROUNDS));
    bench_line(name, detail, bench_median(added, ROUNDS), target, "ns");
}

static void *planted(void *unused)
{
    for (int i = 0; i < WAITS; i++) {
        sem_wait(&go);
        sem_post(&about_to_wait);
        double start = bench_now();
        pthread_mutex_lock(&mutex);
        waited += bench_now() - start;
        pthread_mutex_unlock(&mutex);
        sem_post(&done);
    }
    return unused;
}

static void plant_waits(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, planted, NULL);
    for (int i = 0; i < WAITS; i++) {
        pthread_mutex_lock(&mutex);
        sem_post(&go);
        sem_wait(&about_to_wait);
        nanosleep(&(struct timespec){0, HOLD_NS}, NULL);
        pthread_mutex_unlock(&mutex);
        sem_wait(&done);
    }
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    MPITIME_BEGIN("start");
    MPITIME_END("start");
    bare_lock = dlsym(RTLD_DEFAULT, "pthread_mutex_lock");
    plant_waits(); /* first, since glibc skips the atomics while there is only one thread */
    double timed = 0;
    uint64_t calls = 0;
    mpitime_query("mutex in planted", &timed, &calls);
    if (argc > 1 && strcmp(argv[1], "off") == 0) {
        show_added("added to a free lock, without --locks", 0);
        return calls != 0;
    }
    show_added("added to a free lock and unlock", 5);
    bench_line("error of 20 planted waits of 10 ms", "", 100 * __builtin_fabs(timed / waited - 1),
               2, "%");
    return calls != WAITS;
}
