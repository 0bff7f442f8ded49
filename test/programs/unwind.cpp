// Exceptions that unwind one rank: from the program itself, and from inside an MPI call.
#include <mpitime_mpi.h>
#include <stdexcept>

// NOLINTNEXTLINE(cert-dcl50-cpp): the signature is MPI's
static void throw_error(MPI_Comm * /*comm*/, int * /*code*/, ...)
{
    throw std::runtime_error("MPI failed");
}

static void attempt(void (*step)())
{
    try {
        MPITIME_SCOPE("attempt");
        step();
    } catch (const std::runtime_error &) {
        MPITIME_SCOPE("recover");
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (rank == 1) {
        attempt([] { throw std::runtime_error("failed"); });
        attempt([] { MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD); });
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
