/* A rank's seat: where on its node it may run, and how many threads it keeps busy there. */
#ifndef MPITIME_PLACEMENT_SEAT_H
#define MPITIME_PLACEMENT_SEAT_H

#include "opal/placement/set.h"

/* Plain data, as it is gathered. An empty set or a count of 0 was not measured. */
struct mpitime_seat {
    /* What libc can tell. */
    struct mpitime_set cpus; /* hardware threads, by the kernel's numbers */
    int32_t threads;         /* busy ones */
    bool queued;             /* they spent a good part of their time waiting for a CPU */

    /* What takes the topology. Numbers are hwloc's logical ones. */
    bool bound;         /* to less than the job may use of the node */
    int32_t node_cores; /* that the job may use */
    struct mpitime_set cores;
    uint64_t packages, numa_nodes; /* a bit for each */
};

/* Has threads judged by what they do from now on. During MPI_Init, MPI's own are busy too. */
void mpitime_seat_start(void);

/* Fills in what libc can tell of this process. */
void mpitime_seat_measure(struct mpitime_seat *seat);

/* Whether its threads can move away from their memory. */
static inline bool mpitime_seat_spans_memory(const struct mpitime_seat *seat)
{
    return __builtin_popcountll(seat->numa_nodes) > 1 || __builtin_popcountll(seat->packages) > 1;
}

static inline bool mpitime_seat_is_unbound(const struct mpitime_seat *seat)
{
    return seat->node_cores > 1 && !seat->bound;
}

#endif
