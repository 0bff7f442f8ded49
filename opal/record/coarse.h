/* Times regions that are hot and tiny by the kernel's coarse clock, for half the cost of the timer.
 *
 * That clock moves in steps of some milliseconds, so nearly all calls take no time by it, and a few
 * take a whole step. The sum is an estimate without bias. A long call is seen to within a step,
 * whether it computes, blocks or is in the kernel. A sampler of CPU time would miss the last two.
 */
#ifndef MPITIME_RECORD_COARSE_H
#define MPITIME_RECORD_COARSE_H

#include "opal/record/thread_tree.h"

enum {
    MPITIME_COARSE_AFTER = 1 << 16 /* calls */
};

/* Until this is called, every call is read from the timer. */
void mpitime_coarse_allow(void);

/* For the hot path. The first opens the node at `coarse.offset`. The last is for a region whose
 * calls are a multiple of MPITIME_COARSE_AFTER. */
void mpitime_coarse_open(struct mpitime_thread_tree *thread);
void mpitime_coarse_close(struct mpitime_thread_tree *thread);
void mpitime_coarse_consider(const struct mpitime_thread_tree *thread, struct mpitime_node *node);

/* From its next call on, the node is read from the timer. */
void mpitime_coarse_end(struct mpitime_thread_tree *thread, struct mpitime_node *node);

/* For the slow path: makes the open call an ordinary one. Returns its node. */
struct mpitime_node *mpitime_coarse_settle(struct mpitime_thread_tree *thread);

#endif
