/* An annotated program of MPI and OpenMP, with teams of 4. */
#include "scenario.h"

#include <mpi.h>
#include <mpitime.h>
#include <omp.h>

#define APART __attribute__((noinline))

enum {
    TEAM = 4,
    HOLD_MS = 100
};

static void kernel(long milliseconds)
{
    MPITIME_SCOPE("kernel");
    nap(milliseconds);
}

/* Thread 3 has the most to do. Prints the time of each thread. */
static void uneven(void)
{
    double seconds[TEAM] = {0};
    for (int step = 0; step < 3; step++) {
        MPITIME_SCOPE("step");
#pragma omp parallel num_threads(TEAM)
        {
            double start = now();
            kernel(omp_get_thread_num() == 3 ? HOLD_MS : HOLD_MS / 5);
            seconds[omp_get_thread_num()] += now() - start;
        }
    }
    printf("[%f, %f, %f, %f]\n", seconds[0], seconds[1], seconds[2], seconds[3]);
}

/* Each construct has a region of its own around it, and enters "kernel" 8 times. */
static void constructs(void)
{
    int sum = 0;
    MPITIME_PHASE("dynamic");
#pragma omp parallel for num_threads(TEAM) schedule(dynamic, 2)
    for (int i = 0; i < 8; i++) {
        kernel(5);
    }
    MPITIME_PHASE("runtime");
#pragma omp parallel for num_threads(TEAM) schedule(runtime)
    for (int i = 0; i < 8; i++) {
        kernel(5);
    }
    MPITIME_PHASE("tasks");
#pragma omp parallel num_threads(TEAM)
#pragma omp single nowait
    for (int i = 0; i < 8; i++) {
#pragma omp task
        kernel(5);
    }
    MPITIME_PHASE("reduction");
#pragma omp parallel num_threads(TEAM) reduction(task, + : sum)
    for (int i = 0; i < 2; i++) {
#pragma omp task in_reduction(+ : sum)
        {
            kernel(5);
            sum++;
        }
    }
    REQUIRE(sum == 8);
    MPITIME_PHASE("nested");
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        MPITIME_SCOPE("outer");
#pragma omp parallel num_threads(TEAM)
        kernel(5);
    }
    MPITIME_PHASE_END();
#pragma omp parallel num_threads(8)
    kernel(5);
}

static _Atomic int holding;
static long factor;

/* The first thread gets there first, and stays for a while. */
static void go_second(void)
{
    while (omp_get_thread_num() > 0 && !holding) {
        nap(1);
    }
}

static void hold(void)
{
    if (omp_get_thread_num() == 0) {
        holding = 1;
        nap(HOLD_MS);
    }
}

APART static void sections(void)
{
    holding = 0;
#pragma omp parallel num_threads(2)
    {
        go_second();
#pragma omp critical
        hold();
    }
    holding = 0;
#pragma omp parallel num_threads(2)
    {
        go_second();
#pragma omp critical(named)
        hold();
    }
}

APART static void locked(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    holding = 0;
#pragma omp parallel num_threads(2)
    {
        go_second();
        omp_set_lock(&lock);
        hold();
        omp_unset_lock(&lock);
    }
}

APART static void met(void)
{
#pragma omp parallel num_threads(2)
    {
        hold();
#pragma omp barrier
        nap(1);
    }
}

APART static void alone(void)
{
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    for (int i = 0; i < 1000; i++) {
#pragma omp critical
        omp_set_nest_lock(&lock);
    }
    REQUIRE(omp_test_nest_lock(&lock) == 1001);
}

static void waits(void)
{
    MPITIME_SCOPE("step");
    alone();
    sections();
    locked();
    met();
}

/* Only the second thread has work, of about 100,000 instructions times its argument. */
static void lopsided(void)
{
    MPITIME_SCOPE("solve");
#pragma omp parallel num_threads(2)
    for (volatile long i = 20000L * omp_get_thread_num() * factor; i > 0; i--) {
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(uneven), SCENARIO(constructs),
                                                SCENARIO(waits), SCENARIO(lopsided)};
    factor = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    MPI_Finalize();
    return 0;
}
