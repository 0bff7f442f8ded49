/* Each rank passes a million bytes to the next, and fails unless it gets those of the one before.
 */
#include <mpi.h>
#include <string.h>

int main(int count, char **words)
{
    static char data[1000000];
    int rank = 0;
    int size = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int before = (rank + size - 1) % size;
    memset(data, rank, sizeof data);
    MPI_Sendrecv_replace(data, sizeof data, MPI_CHAR, (rank + 1) % size, 0, before, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return data[sizeof data - 1] != before;
}
