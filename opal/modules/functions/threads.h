/* The threads that are sampled: each one's source of signals, and its stack for the handler.
 *
 * Except for the first two, the functions are safe in a signal handler. They may change errno.
 */
#ifndef MPITIME_MODULES_FUNCTIONS_THREADS_H
#define MPITIME_MODULES_FUNCTIONS_THREADS_H

#include "opal/mca/sampler/sampler.h"
#include "opal/modules/functions/unwind.h"

/* Reasons for which a thread gets no signals for the time being. */
enum mpitime_hold {
    MPITIME_HOLD_BLOCKED = 1, /* a pending signal could end its sigwait() or sigsuspend() */
    MPITIME_HOLD_STACK = 2,   /* the program has given it too small a stack for handlers */
    MPITIME_HOLD_EXIT = 4
};

struct mpitime_sampled_thread {
    pid_t id; /* 0 if the record is free */
    unsigned holds, openings;
    unsigned stride;  /* the periods between two of its signals */
    uint64_t periods; /* so far */
    void *source;
    struct mpitime_walk *walk; /* in one mapping with `stack` */
    stack_t stack;
};

int mpitime_sampled_threads_start(const struct mpitime_sampler *sampler, uint64_t period_ns);

/* Starts to sample a thread of this process. */
void mpitime_sampled_thread_add(pid_t id);

/* The caller's record, or null. */
struct mpitime_sampled_thread *mpitime_sampled_thread(void);

/* On the thread itself. */
void mpitime_sampled_thread_hold(struct mpitime_sampled_thread *thread, enum mpitime_hold hold,
                                 bool is_held);

/* On the thread itself. If no new source can be had, the stride stays. */
void mpitime_sampled_thread_slow_down(struct mpitime_sampled_thread *thread, unsigned stride);

/* Whether an alternate stack has room for the handler. */
bool mpitime_stack_fits_handler(const stack_t *stack);

/* Whether the caller is on this stack, with room left for a walk that faults. */
bool mpitime_stack_fits_walk(const stack_t *stack);

/* Ends all signals, for good. */
void mpitime_sampled_threads_stop(void);

#endif
