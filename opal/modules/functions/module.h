/* The span in which threads are sampled: from the return of MPI_Init to MPI_Finalize. Signals have
 * been seen to break the start of MPI's transports. */
#ifndef MPITIME_MODULES_FUNCTIONS_MODULE_H
#define MPITIME_MODULES_FUNCTIONS_MODULE_H

#include "opal/journal/view.h"
#include "opal/modules/functions/blocks.h"

/* Before MPI_Init, so that MPI's own threads can be told from the program's. */
void mpitime_sampling_prepare(void);

/* A copy of this process's samples so far, for the caller to free; or null. Gives their journal
 * too. */
struct mpitime_samples *mpitime_sampling_copy(mpitime_view *journal);

/* Some samples, and the frame of one that was picked at random; or 0. */
struct mpitime_picked {
    uint16_t frame, samples, periods;
};

/* On the thread that called MPI_Init: its latest samples between two readings of the timer. */
struct mpitime_picked mpitime_sampling_pick(uint64_t from, uint64_t to);

#endif
