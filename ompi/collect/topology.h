/* A node's topology, as a table by CPU. */
#ifndef MPITIME_COLLECT_TOPOLOGY_H
#define MPITIME_COLLECT_TOPOLOGY_H

#include "opal/placement/seat.h"

enum mpitime_level {
    MPITIME_LEVEL_CORE,
    MPITIME_LEVEL_PACKAGE,
    MPITIME_LEVEL_NUMA_NODE,
    MPITIME_LEVEL_COUNT
};

/* Plain data, so that one rank can read it for all of its node. All zeros is not known. */
struct mpitime_topology {
    struct mpitime_set allowed; /* the CPUs that a cgroup leaves to the job */
    uint16_t holders[MPITIME_LEVEL_COUNT][MPITIME_SET_SIZE]; /* 1 + the logical number, or 0 */
};

#pragma GCC visibility push(hidden)

/* This node's, read by the first call. */
const struct mpitime_topology *mpitime_topology_here(void);

/* Completes a seat from its CPUs. */
void mpitime_topology_locate(const struct mpitime_topology *topology, struct mpitime_seat *seat);

#pragma GCC visibility pop

#endif
