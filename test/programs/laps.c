/* The OMPI level of Open MPI's timing macros, on three ranks. */
#include "ompi/util/timings.h"
#include "scenario.h"

#include <locale.h>
#include <mpi.h>
#include <mpitime.h>

static int rank;

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

/* A stray message or reduction of ours would spoil these. */
static void finish(void)
{
    int pending = 1;
    int sum = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending, MPI_STATUS_IGNORE);
    MPI_Reduce(&(int){rank + 100}, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    REQUIRE(!pending && (rank != 0 || sum == 303));
    MPI_Finalize();
}

/* Exports a lap as other code would, so that its length is known exactly. */
static void plant(int index, const char *description, const char *seconds)
{
    const char *fields[][2] = {{"DESC", description}, {"VAL", seconds}, {"FILE", "other.c"}};
    char text[64];
    for (size_t i = 0; i < COUNT(fields); i++) {
        snprintf(text, sizeof text, "OMPI_TIMING_disk_open_%s_%d", fields[i][0], index);
        setenv(text, fields[i][1], 1);
    }
    snprintf(text, sizeof text, "%d", index + 1);
    setenv("OMPI_TIMING_disk_open_CNT", text, 1);
}

static void known(void)
{
    start();
    REQUIRE(setlocale(LC_ALL, ""));
    OMPI_TIMING_INIT(1);
    if (rank == 2) {
        plant(0, "write", "1.25");
        plant(1, "retry", "0.5");
        plant(2, "read", "3");
    } else {
        plant(0, "read", rank == 0 ? "1.000000" : "2.000000");
        plant(1, "write", rank == 0 ? "4.000000" : "0.750000");
    }
    OMPI_TIMING_IMPORT_OPAL_PREFIX("disk", "open");
    OMPI_TIMING_IMPORT_OPAL("never_ran");
    OMPI_TIMING_OUT;
    OMPI_TIMING_FINALIZE;
    finish();
}

static void malformed(void)
{
    start();
    OMPI_TIMING_INIT(1);
    plant(0, "read", rank == 1 ? "nan" : "1.0");
    OMPI_TIMING_IMPORT_OPAL_PREFIX("disk", "open");
    OMPI_TIMING_OUT;
    OMPI_TIMING_FINALIZE;
    finish();
}

static double timed_nap(long milliseconds)
{
    double before = now();
    nap(milliseconds);
    return now() - before;
}

/* Each rank is slow in a lap of its own, and writes down bounds of its total. */
static void uneven(void)
{
    start();
    double before = now();
    double least = 0;
    OMPI_TIMING_INIT(2);
    for (int lap = 0; lap < 3; lap++) {
        least += timed_nap(lap == rank ? 100 : 1);
        OMPI_TIMING_NEXT("turn");
        if (rank == 1 && lap == 0) {
            least += timed_nap(20);
            OMPI_TIMING_NEXT("extra on rank %d", rank);
        }
    }
    double most = now() - before;
    OMPI_TIMING_OUT;
    OMPI_TIMING_FINALIZE;
    finish();

    char name[32];
    snprintf(name, sizeof name, "bounds.%d", rank);
    FILE *bounds = fopen(name, "w");
    REQUIRE(bounds);
    fprintf(bounds, "{\"least\": %.9f, \"most\": %.9f}\n", least, most);
    fclose(bounds);
}

static void untimely(void)
{
    OMPI_TIMING_INIT(4);
    OMPI_TIMING_NEXT("early");
    OMPI_TIMING_OUT;
    start();
    OMPI_TIMING_OUT;
    OMPI_TIMING_OUT;
    OMPI_TIMING_FINALIZE;
    OMPI_TIMING_FINALIZE;
    OMPI_TIMING_OUT;
    finish();
    OMPI_TIMING_OUT;
}

static void inner(void)
{
    OPAL_TIMING_ENV_INIT(timing);
    nap(rank == 0 ? 30 : 1);
    MPI_Barrier(MPI_COMM_WORLD);
    OPAL_TIMING_ENV_NEXT(timing, "meet");
}

static void outer(void)
{
    OMPI_TIMING_INIT(4);
    nap(10);
    inner();
    OMPI_TIMING_NEXT("all");
    OMPI_TIMING_FINALIZE;
}

static void nested(void)
{
    start();
    outer();
    MPITIME_BEGIN("parent");
    nap(20);
    outer();
    MPITIME_END("parent");
    finish();
}

int main(int count, char **arguments)
{
    static const struct scenario scenarios[] = {SCENARIO(known), SCENARIO(malformed),
                                                SCENARIO(uneven), SCENARIO(untimely),
                                                SCENARIO(nested)};
    run_scenario(scenarios, COUNT(scenarios), count > 1 ? arguments[1] : NULL);
    return 0;
}
