/* Has more regions than a post-mortem keeps in memory by rank, and then aborts. */
#include <mpitime_mpi.h>
#include <stdio.h>

enum {
    REGIONS = 40000
};

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < REGIONS; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "region %d", i);
        mpitime_begin(name);
        mpitime_end(name);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Abort(MPI_COMM_WORLD, 9);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return 0;
}
