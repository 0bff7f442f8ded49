/* Adds samples to the journal, from a signal handler. */
#ifndef MPITIME_MODULES_FUNCTIONS_STORE_H
#define MPITIME_MODULES_FUNCTIONS_STORE_H

#include "opal/modules/functions/blocks.h"

struct mpitime_stack {
    unsigned depth; /* 1 or more */
    bool is_whole;
    struct {
        char *address;
        uintptr_t function;          /* 0 if unknown */
    } frames[MPITIME_DEEPEST_STACK]; /* the innermost first */
};

/* Needs the recorder's lock. */
int mpitime_store_start(uint64_t period_ns, struct mpitime_error *error);
void mpitime_store_name_sampler(const char *sampler);

/* Within an MPI call: the number of a frame that stands for this address; or 0. */
uint16_t mpitime_store_address(char *address, uintptr_t function);

/* All signals must be blocked. Returns the innermost frame, or 0 if another thread kept the store
 * busy for too long. */
uint16_t mpitime_store_add(uint32_t region, unsigned flags, const struct mpitime_stack *stack,
                           unsigned periods);

/* Only on the thread that called MPI_Init. */
void mpitime_store_add_mpi(unsigned periods);
void mpitime_store_note_stride(unsigned stride);
void mpitime_store_note_latest(uint64_t ticks, uint16_t frame);

void mpitime_store_mark_complete(void);

/* For the caller to free; null without memory. Other threads may go on adding samples. */
struct mpitime_samples *mpitime_store_copy(void);

#endif
