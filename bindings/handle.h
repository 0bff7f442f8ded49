/* Reports for languages that know a communicator by its Fortran handle. Only libmpitime-mpi can
 * turn that into MPI's own, and a binding can't link it, so it makes itself known when loaded. */
#ifndef MPITIME_BINDINGS_HANDLE_H
#define MPITIME_BINDINGS_HANDLE_H

typedef int mpitime_handle_reporter(int handle, const char *output);

void mpitime_offer_report(mpitime_handle_reporter *reporter);

#endif
