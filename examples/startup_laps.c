/* A small runtime whose start-up is annotated with Open MPI's timing macros.
 *
 *     mpicc -O2 startup_laps.c -o startup_laps $(pkg-config --cflags --libs mpitime-compat)
 *     OMPI_TIMING_ENABLE=1 mpirun -n 4 ./startup_laps
 */
#include "ompi/util/timings.h"

#include <mpi.h>

enum {
    HEAP_BYTES = 32 << 20
};

struct runtime {
    char *heap;
    MPI_Comm comm, node;
};

/* This layer runs before MPI_Init, so it leaves its laps in the environment. */
static void heap_create(struct runtime *runtime)
{
    OPAL_TIMING_ENV_INIT(timing);
    runtime->heap = malloc(HEAP_BYTES);
    if (!runtime->heap) {
        perror("heap_create");
        exit(EXIT_FAILURE);
    }
    OPAL_TIMING_ENV_NEXT(timing, "allocate");
    memset(runtime->heap, 1, HEAP_BYTES);
    OPAL_TIMING_ENV_NEXT(timing, "touch %d MB", HEAP_BYTES >> 20);
}

static void runtime_init(struct runtime *runtime)
{
    OMPI_TIMING_INIT(16);
    heap_create(runtime);
    OMPI_TIMING_NEXT("heap");
    OMPI_TIMING_IMPORT_OPAL("heap_create");

    MPI_Init(NULL, NULL);
    OMPI_TIMING_NEXT("MPI");

    MPI_Comm_dup(MPI_COMM_WORLD, &runtime->comm);
    MPI_Comm_split_type(runtime->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &runtime->node);
    OMPI_TIMING_NEXT("communicators");

    MPI_Barrier(runtime->comm);
    OMPI_TIMING_NEXT("barrier");
    OMPI_TIMING_OUT;
    OMPI_TIMING_FINALIZE;
}

int main(void)
{
    struct runtime runtime;
    runtime_init(&runtime);
    MPI_Comm_free(&runtime.node);
    MPI_Comm_free(&runtime.comm);
    free(runtime.heap);
    return MPI_Finalize();
}
