/* Another profiler: it counts barriers. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    printf("tool saw %d barriers\n", barriers);
    return PMPI_Finalize();
}
