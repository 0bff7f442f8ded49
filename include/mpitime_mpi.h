/* mpitime: the part of the interface that needs MPI. See mpitime.h for the rest. */
#ifndef MPITIME_MPI_H
#define MPITIME_MPI_H

#include <mpi.h>

#include "mpitime.h"

#ifndef MPITIME_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Reports all that the ranks of the intracommunicator `comm` have recorded so far, and goes on
 * recording. Collective; call it between MPI_Init and MPI_Finalize. Rank 0 of `comm` writes
 * `output`, a comma-separated list of .txt and .json files, or prints the text on standard error
 * if `output` is null or a file can't be written. Returns the same on every rank: 0 or an errno
 * value. When mpitime is off it does nothing and returns 0; if it is off on only some ranks, the
 * others get ENOTCONN. */
int mpitime_report(MPI_Comm comm, const char *output);

#ifdef __cplusplus
}
#endif

#else

static inline int mpitime_report(MPI_Comm comm, const char *output)
{
    (void)comm;
    (void)output;
    return 0;
}

#endif
#endif
