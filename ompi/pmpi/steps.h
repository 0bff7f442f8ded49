/* What the steps of an observed call share.
 *
 * The steps are in headers, since they are compiled twice. The general wrappers call them. Those of
 * the common calls, which calls.table lists, have them inlined, along with the observers of full
 * detail. There the compiler knows the kind of call, and keeps a third of the instructions.
 *
 * For that, the context and its own operations must stay in registers: a step gives a function that
 * is not inlined only values or copies. test/jobs/callgrind.bats counts the instructions.
 */
#ifndef MPITIME_PMPI_STEPS_H
#define MPITIME_PMPI_STEPS_H

#include "ompi/pmpi/observer.h"

#ifdef MPITIME_COMMON_CALLS
#define MPITIME_STEP MPITIME_HOT
#define MPITIME_IS_COMMON true
#else
#define MPITIME_STEP static __attribute__((noinline, unused))
#define MPITIME_IS_COMMON false
#endif

enum {
    MPITIME_MOST_OBSERVERS = 4 /* at a time */
};

#pragma GCC visibility push(hidden)

extern struct mpitime_observers {
    struct mpitime_observer at[MPITIME_MOST_OBSERVERS];
    size_t slots[MPITIME_MOST_OBSERVERS + 1]; /* how many before each keep data */
    size_t count;
    bool are_on;
    bool are_quick;     /* they have `start` and `done` */
    bool any_cancelled; /* the operation may be in another thread's call, so it can't be marked */
    uint64_t spin;      /* the most ticks between two polls of a loop that does nothing else */
    uint64_t in_mpi;    /* ticks, on the main thread */
} mpitime_observers;

/* Copying this is faster than the string instruction with which gcc clears a context. */
extern const struct mpitime_context mpitime_empty_context;

extern _Thread_local bool mpitime_is_in_io __attribute__((tls_model("initial-exec")));

/* Calls the function at `offset` of each observer that has it, and keeps errno. */
void mpitime_observers_notify(struct mpitime_context *context, size_t offset);

/* Frees the statuses of a call that had many. With `has_lost`, warns that memory ran out. */
void mpitime_observers_clean_up(MPI_Status *many_statuses, bool has_lost);

#pragma GCC visibility pop

MPITIME_HOT bool mpitime_observers_are_quick(void)
{
    return MPITIME_IS_COMMON || mpitime_observers.are_quick;
}

MPITIME_HOT bool mpitime_observers_see_thread(void)
{
    return MPITIME_ACQUIRE(mpitime_observers.are_on) && !mpitime_is_in_io && !mpitime_comm_is_held;
}

#endif
