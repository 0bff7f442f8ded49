/* Regions that are hot and tiny: tiny SCENARIO. Prints, as JSON, what its own clock has measured.
 */
#include "scenario.h"

#include <mpi.h>
#include <mpitime.h>

enum {
    CALLS = 4000000,
    STEPS = 60,
    LONG_MS = 300
};

static double in_long_calls;

/* Each step needs the last, so that the processor can't overlap them. */
static void work(int steps)
{
    static unsigned long state = 1;
    for (int step = 0; step < steps; step++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void spin(long milliseconds)
{
    for (double end = now() + (double)milliseconds / 1e3; now() < end;) {
        work(STEPS);
    }
}

/* `rarely` runs inside one call, when the region has long been hot. */
static void loop(void (*rarely)(void))
{
    for (int call = 0; call < CALLS; call++) {
        MPITIME_BEGIN("tiny");
        work(STEPS);
        if (call == CALLS / 2 && rarely) {
            double start = now();
            rarely();
            in_long_calls += now() - start;
        }
        MPITIME_END("tiny");
    }
}

/* A quarter of the work is in "light", half in "heavy", and a quarter in neither. */
static void shares(void)
{
    for (int call = 0; call < CALLS / 2; call++) {
        MPITIME_BEGIN("light");
        work(2 * STEPS);
        MPITIME_END("light");
        mpitime_begin("heavy");
        work(4 * STEPS);
        mpitime_end("heavy");
        work(2 * STEPS);
    }
}

static void plain(void)
{
    loop(NULL);
}

static void compute_long(void)
{
    spin(LONG_MS);
}

static void computes(void)
{
    loop(compute_long);
}

static void sleep_long(void)
{
    nap(LONG_MS);
}

static void blocks(void)
{
    loop(sleep_long);
}

static void enter_child(void)
{
    MPITIME_SCOPE("child");
    nap(LONG_MS);
    MPI_Barrier(MPI_COMM_SELF);
}

/* By the coarse clock, so short a call takes no time or a whole step. */
static void require_timer(void)
{
    const double least = 100e-6;
    double before = 0;
    double after = 0;
    REQUIRE(mpitime_query("tiny", &before, NULL) == 0);
    double start = now();
    MPITIME_BEGIN("tiny");
    for (double end = now() + 2 * least; now() < end;) {
    }
    MPITIME_END("tiny");
    double most = now() - start + least;
    REQUIRE(mpitime_query("tiny", &after, NULL) == 0);
    REQUIRE(after - before > least && after - before < most);
}

static void nests(void)
{
    loop(enter_child);
    require_timer(); /* a site's first call takes the slow path */
    require_timer();
}

static void query(void)
{
    REQUIRE(mpitime_query("tiny", &(double){0}, NULL) == 0);
}

static void queries_late(void)
{
    loop(query);
    require_timer(); /* a site's first call takes the slow path */
    require_timer();
}

static void pause_long(void)
{
    MPI_Pcontrol(0);
    nap(LONG_MS);
    MPI_Pcontrol(1);
}

static void pauses(void)
{
    loop(pause_long);
}

static void queries(void)
{
    double time = 0;
    MPITIME_BEGIN("tiny");
    MPITIME_END("tiny");
    REQUIRE(mpitime_query("tiny", &time, NULL) == 0);
    loop(NULL);
}

static void end_here(void)
{
    nap(LONG_MS);
    abort();
}

static void dies(void)
{
    loop(end_here);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(plain),   SCENARIO(shares), SCENARIO(computes),
        SCENARIO(blocks),  SCENARIO(nests),  SCENARIO(pauses),
        SCENARIO(queries), SCENARIO(dies),   SCENARIO(queries_late)};
    MPI_Init(&argc, &argv);
    double start = now();
    MPITIME_BEGIN("outer");
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    MPITIME_END("outer");
    printf("{\"outer\": %.9f, \"long\": %.9f}\n", now() - start, in_long_calls);
    return MPI_Finalize();
}
