/* An annotated MPI program. */
#include "scenario.h"

#include <locale.h>
#include <mpitime_mpi.h>

static int rank;
static int size;
static char **arguments;

static void visit(const char *name, int calls)
{
    for (int i = 0; i < calls; i++) {
        mpitime_begin(name);
        mpitime_end(name);
    }
}

/* Prints the least and the most that the region can have taken, by the program's own clock. */
static void uneven(void)
{
    MPITIME_PHASE("solve");
    double before = now();
    MPITIME_BEGIN("work");
    double start = now();
    nap(100L * (1 + (rank + 2) % size));
    double end = now();
    MPITIME_END("work");
    printf("{\"rank\": %d, \"least\": %.9f, \"most\": %.9f}\n", rank, end - start, now() - before);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void differing(void)
{
    static const char *const names[] = {"alpha", "beta", "gamma"};
    for (int i = 0; i < 3; i++) {
        visit(names[(i + rank) % 3], 1 + rank);
    }
    if (rank == 2) {
        MPITIME_SCOPE("checkpoint");
        visit("alpha", 5);
    }
}

static void many(void)
{
    long count = strtol(arguments[0], NULL, 10);
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "region %ld", (i + rank * count / 2) % (2 * count));
        visit(name, 1);
    }
}

static void sloppy(void)
{
    MPITIME_BEGIN("outer");
    MPITIME_BEGIN("forgotten");
    MPITIME_END("outer");
    MPITIME_END("never begun");
    visit("after", 2);
}

static void odd_names(void)
{
    setlocale(LC_ALL, "");
    visit("quote\" slash\\ tab\t line\n", 1);
    visit("\033[2J\033]0;title\a", 1);
    visit("bad \xff", 1);
    visit("bad \xfe", 1);
    visit("größe 網", 1);
    visit("", 1);
}

static void reports(void)
{
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
    visit("step", 1);
    REQUIRE(mpitime_report(MPI_COMM_WORLD, "first.json,first.txt") == 0);
    visit("step", 2);
    REQUIRE(mpitime_report(half, rank % 2 ? "odd.json" : "even.json") == 0);
    REQUIRE(mpitime_report(MPI_COMM_NULL, NULL) == EINVAL);
    visit("step", 4);
    uint64_t calls = 0;
    REQUIRE(mpitime_query("step", NULL, &calls) == 0 && calls == 7);
    REQUIRE(mpitime_query("MPI_Comm_split", NULL, &calls) == 0 && calls == 1);
    MPI_Comm_free(&half);
}

static void failed_report(void)
{
    visit("step", 1);
    errno = EDOM;
    REQUIRE(mpitime_report(MPI_COMM_WORLD, "missing/report.json") == ENOENT && errno == EDOM);
}

static void partial_report(void)
{
    printf("%d\n", mpitime_report(MPI_COMM_WORLD, NULL) == ENOTCONN);
}

static void text_report(void)
{
    visit("step", 1);
    REQUIRE(mpitime_report(MPI_COMM_WORLD, NULL) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(uneven),        SCENARIO(differing),   SCENARIO(many),
        SCENARIO(sloppy),        SCENARIO(odd_names),   SCENARIO(reports),
        SCENARIO(failed_report), SCENARIO(text_report), SCENARIO(partial_report)};
    visit("before init", 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    arguments = argv + 2;
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    MPI_Finalize();
    visit("after finalize", 1);
    return 0;
}
