/* What the supervising command does for a process without MPI. */
#ifndef MPITIME_COMMAND_SERIAL_H
#define MPITIME_COMMAND_SERIAL_H

#include "ompi/tools/mpitime/run/supervise.h"

/* Completes its placement, since libmpitime has no hwloc. Leaves any other result alone. */
void serial_locate(struct mpitime_result *result);

/* If the started process had nothing to time, it may be a script around the real job, and gets no
 * report of its own. Then this moves its placement and counts into the command's own
 * result, and returns true. */
bool serial_absorb(struct supervision *job, struct mpitime_result *result);

#endif
