/* Takes the place of topology.c in a build without hwloc, where no topology is known. */
#include "ompi/collect/topology.h"

const struct mpitime_topology *mpitime_topology_here(void)
{
    static struct mpitime_topology unknown;
    return &unknown;
}

void mpitime_topology_locate(const struct mpitime_topology *topology, struct mpitime_seat *seat)
{
    (void)topology;
    (void)seat;
}
