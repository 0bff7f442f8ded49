/* Tells whether the MPI in this process is the one that we were built for. */
#ifndef MPITIME_ENTRY_IDENTIFY_H
#define MPITIME_ENTRY_IDENTIFY_H

#include "opal/util/base.h"

/* Shortens what MPI_Get_library_version gives to a name and a version, such as "MPICH 4.0.2". */
void mpitime_mpi_name(const char *library_version, char *name, size_t size);

/* Whether two such names are the same up to the major version. */
bool mpitime_mpi_names_match(const char *name, const char *other);

/* Gives the name of the MPI that `scope` sees, and fails if libmpitime-mpi can't be used with it.
 */
int mpitime_mpi_identify(void *scope, char *name, size_t size, struct mpitime_error *error);

#endif
