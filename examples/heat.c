/* An annotated MPI program: heat spreads along a plate that is cut into strips, one a rank.
 *
 *     mpicc -O2 heat.c -o heat $(pkg-config --cflags --libs mpitime)
 *     mpitime mpirun -n 4 ./heat [STEPS]
 *
 * The last rank gets a wider strip than the others, so that the report has something to find.
 */
#include <mpi.h>
#include <mpitime.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 1024,
    ROWS = 300,
    STEPS_A_CHECK = 50
};

typedef double row[COLUMNS];

/* Rows 0 and rows + 1 are copies of the neighbours' edges. */
static void exchange_edges(row *strip, int rows, int above, int below)
{
    MPITIME_SCOPE("exchange");
    MPI_Request requests[4];
    MPI_Irecv(strip[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(strip[rows + 1], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(strip[1], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(strip[rows], COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Status statuses[4];
    MPI_Waitall(4, requests, statuses);
}

/* Returns the heat in the strip. */
static double relax(row *next, row *strip, int rows)
{
    double heat = 0;
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            next[i][j] =
                (strip[i - 1][j] + strip[i + 1][j] + strip[i][j - 1] + strip[i][j + 1]) / 4;
            heat += next[i][j];
        }
    }
    return heat;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 4000;

    MPITIME_PHASE("set up");
    int rows = rank == size - 1 ? 2 * ROWS : ROWS;
    row *memory = calloc(2 * (size_t)(rows + 2), sizeof(row));
    if (!memory) {
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    row *strips[] = {memory, memory + rows + 2};
    for (int i = 1; i <= rows; i++) {
        for (int j = 1; j < COLUMNS - 1; j++) {
            strips[0][i][j] = 1 + rank;
        }
    }

    MPITIME_PHASE("solve");
    double total = 0;
    for (long step = 0; step < steps; step++) {
        exchange_edges(strips[step % 2], rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
        MPITIME_BEGIN("stencil");
        double heat = relax(strips[1 - step % 2], strips[step % 2], rows);
        MPITIME_END("stencil");
        if ((step + 1) % STEPS_A_CHECK == 0) {
            MPI_Allreduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
    }
    MPITIME_PHASE_END();

    if (rank == 0) {
        printf("heat left after %ld steps: %.0f\n", steps, total);
    }
    free(memory);
    MPI_Finalize();
    return 0;
}
