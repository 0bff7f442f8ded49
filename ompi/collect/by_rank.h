/* The collector's steps for each rank's time in the job's heaviest regions. */
#ifndef MPITIME_COLLECT_BY_RANK_H
#define MPITIME_COLLECT_BY_RANK_H

#include "opal/profile/heaviest.h"

#include <mpi.h>

/* Copies this rank's self times, which the reduction overwrites on the root. Null without memory;
 * the caller frees it. */
double *mpitime_by_rank_keep(const struct mpitime_figures *regions, uint32_t count);

/* Collective, after the reduction. The root chooses from its merged `regions`, and each rank fills
 * `times` from what it has `kept`. Returns MPI's result. */
int mpitime_by_rank_pick(MPI_Comm comm, int root, const struct mpitime_figures *regions,
                         const double *kept, uint32_t count, struct mpitime_heaviest *heaviest,
                         struct mpitime_rank_times *times);

#endif
