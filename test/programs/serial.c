/* An annotated program without MPI. */
#include "scenario.h"

#include <fcntl.h>
#include <mpitime.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

__attribute__((constructor)) static void before_main(void)
{
    if (getenv("ANNOTATE_EARLY")) {
        MPITIME_SCOPE("before main");
    }
}

static void plain(void)
{
    for (int i = 0; i < 3; i++) {
        MPITIME_SCOPE("outer");
        MPITIME_BEGIN("inner");
        MPITIME_END("inner");
    }
}

static void turn_on(void)
{
    REQUIRE(mpitime_set("enable", "1") == 0 && mpitime_set("timer", "gettimeofday") == 0);
    plain();
}

/* Prints the least and the most that the region can have taken, by the reference clock. */
static void one_second(void)
{
    for (long milliseconds = 0; milliseconds <= 1000; milliseconds += 1000) {
        double before = now();
        MPITIME_BEGIN("second");
        double start = now();
        nap(milliseconds);
        double end = now();
        MPITIME_END("second");
        double after = now();
        if (milliseconds > 0) {
            printf("{\"least\": %.9f, \"most\": %.9f}\n", end - start, after - before);
        }
    }
}

/* The file gets descriptor 2. */
static void close_stderr(void)
{
    plain();
    close(STDERR_FILENO);
    if (open("results", O_WRONLY | O_CREAT, 0600) != STDERR_FILENO) {
        exit(98);
    }
}

static void *annotate(void *unused)
{
    plain();
    return unused;
}

static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    REQUIRE(pthread_create(&thread, &attributes, annotate, NULL) == 0);
    pthread_join(thread, NULL);
}

static void leak_in_a_loop(void)
{
    MPITIME_BEGIN("loop");
    for (int i = 0; i < 2000; i++) {
        MPITIME_BEGIN("leak");
    }
    MPITIME_END("loop");
    plain();
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* Prints how many it got, once it has had one and then a quiet spell. */
static void count_signals(void)
{
    signal(SIGTERM, count_signal);
    signal(SIGXCPU, count_signal);
    signal(SIGRTMIN, count_signal);
    close(open("ready", O_WRONLY | O_CREAT, 0600));
    while (!signals) {
        nap(10);
    }
    nap(300);
    printf("%d\n", signals);
}

static void die(void)
{
    for (int i = 0; i < 3; i++) {
        MPITIME_SCOPE("work");
    }
    MPITIME_SCOPE("doomed");
    REQUIRE(raise(SIGKILL) == 0);
}

static void doze(void)
{
    MPITIME_SCOPE("dozing");
    nap(100000);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(plain),         SCENARIO(turn_on),     SCENARIO(one_second),
        SCENARIO(close_stderr),  SCENARIO(small_stack), SCENARIO(leak_in_a_loop),
        SCENARIO(count_signals), SCENARIO(die),         SCENARIO(doze)};
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
