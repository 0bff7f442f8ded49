/* A small tree with known calls. Given arguments, it makes a region of each instead. */
#include <mpi.h>
#include <mpitime.h>

static void leaf(const char *name, int calls)
{
    for (int i = 0; i < calls; i++) {
        mpitime_begin(name);
        for (double start = mpitime_wtime(); mpitime_wtime() - start < 1e-5;) {
        }
        mpitime_end(name);
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 1; i < argc; i++) {
        leaf(argv[i], 1);
    }
    if (argc == 1) {
        MPITIME_PHASE("read");
        leaf("copy", 3);
        leaf("parse", rank == 1 ? 5 : 0);
        MPITIME_PHASE("solve");
        leaf("copy", 1);
        for (int step = 0; step < 2; step++) {
            MPITIME_SCOPE("step");
            leaf("copy", 2);
            leaf("level 10", 4);
            leaf("level 9", 6);
            MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        }
        MPITIME_PHASE_END();
    }
    return MPI_Finalize();
}
