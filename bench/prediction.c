/* Three programs whose time is to be predicted; prediction.sh runs them. Each prints the seconds
 * that it took by MPI_Wtime. With -DSIMGRID, it is built by smpicc and sampled by SimGrid. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SIMGRID
#define MPITIME_SAMPLE_LOCAL SMPI_SAMPLE_LOCAL
#else
#include <mpitime.h>
#endif

/* Each program times about a twentieth of its iterations. */
enum {
    STENCIL_STEPS = 6000,
    ROWS = 512,
    COLUMNS = 2048,
    STRIP = 64, /* rows */
    STENCIL_SAMPLES = STENCIL_STEPS * (ROWS / STRIP) / 20,

    REDUCE_STEPS = 3000,
    LIGHT = 4, /* pieces of work in a step */
    HEAVY = 12,
    REDUCE_SAMPLES = REDUCE_STEPS * LIGHT / 12,

    ITEMS = 3000,
    ITEM_DOUBLES = 16384,
    PIPELINE_SAMPLES = ITEMS * LIGHT / 12
};

static int rank, ranks;
static volatile double sink;

static void piece_of_work(void)
{
    double x = 0.5;
    for (int i = 0; i < 100000; i++) {
        x = 3.9 * x * (1 - x);
    }
    sink = x;
}

static void relax(double (*to)[COLUMNS], double (*from)[COLUMNS], int first_row)
{
    for (int i = first_row; i < first_row + STRIP; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            to[i][j] = (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) / 4;
        }
    }
}

/* Jacobi's method on a ring of ranks, with a non-blocking exchange of halos. */
static void stencil(void)
{
    double(*grids)[ROWS + 2][COLUMNS] = malloc(2 * sizeof *grids);
    if (!grids) {
        abort();
    }
    for (int i = 0; i < 2 * (ROWS + 2); i++) {
        for (int j = 0; j < COLUMNS; j++) {
            grids[i % 2][i / 2][j] = 1 + (i + j) % 7;
        }
    }
    int up = (rank + ranks - 1) % ranks;
    int down = (rank + 1) % ranks;
    for (int step = 0; step < STENCIL_STEPS; step++) {
        double(*from)[COLUMNS] = grids[step % 2];
        MPI_Request requests[4];
        MPI_Status statuses[4];
        MPI_Irecv(from[0], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(from[ROWS + 1], COLUMNS, MPI_DOUBLE, down, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(from[ROWS], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(from[1], COLUMNS, MPI_DOUBLE, up, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, statuses);
        int row = 0;
        MPITIME_SAMPLE_LOCAL (row = 1, row <= ROWS, row += STRIP, STENCIL_SAMPLES, -1) {
            relax(grids[1 - step % 2], from, row);
        }
    }
    free(grids);
}

/* All ranks work alike in all, but each step waits for another one. */
static void allreduce(void)
{
    for (int step = 0; step < REDUCE_STEPS; step++) {
        int pieces = step % ranks == rank ? HEAVY : LIGHT;
        int i = 0;
        MPITIME_SAMPLE_LOCAL (i = 0, i < pieces, i++, REDUCE_SAMPLES, -1) {
            piece_of_work();
        }
        double value = sink;
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
}

/* The slow stage changes every ten items, which are too large for a stage to run ahead. */
static void pipeline(void)
{
    static double data[ITEM_DOUBLES];
    for (int item = 0; item < ITEMS; item++) {
        int pieces = item / 10 % ranks == rank ? HEAVY : LIGHT;
        int i = 0;
        if (rank > 0) {
            MPI_Recv(data, ITEM_DOUBLES, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        }
        MPITIME_SAMPLE_LOCAL (i = 0, i < pieces, i++, PIPELINE_SAMPLES, -1) {
            piece_of_work();
        }
        if (rank + 1 < ranks) {
            MPI_Send(data, ITEM_DOUBLES, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *name = argc > 1 ? argv[1] : "";
    void (*program)(void) = strcmp(name, "stencil") == 0     ? stencil
                            : strcmp(name, "allreduce") == 0 ? allreduce
                            : strcmp(name, "pipeline") == 0  ? pipeline
                                                             : NULL;
    if (!program) {
        fprintf(stderr, "usage: %s stencil|allreduce|pipeline\n", argv[0]);
        MPI_Finalize();
        return 2;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    program();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%f\n", MPI_Wtime() - start);
    }
    MPI_Finalize();
    return 0;
}
