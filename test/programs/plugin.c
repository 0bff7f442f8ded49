/* The plug-in that brings MPI into late_loader. */
#include <mpi.h>
#include <stddef.h>

int run(void)
{
    int initialized = 0;
    MPI_Initialized(&initialized);
    MPI_Init(NULL, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize() + initialized;
}
