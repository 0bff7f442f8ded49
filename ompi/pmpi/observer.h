/* An observer is told of each MPI call that the program makes between MPI_Init and MPI_Finalize,
 * on any thread, and whether the call is timed or not. A module's `attach` returns one.
 *
 * Without any observer the ordinary wrappers are bound, which have no code for this.
 */
#ifndef MPITIME_PMPI_OBSERVER_H
#define MPITIME_PMPI_OBSERVER_H

#include "ompi/comm/lock.h"
#include "ompi/comm/requests.h"
#include "ompi/pmpi/wrapper.h"

/* The calls that communicate in a way that has no operation. */
enum mpitime_family {
    MPITIME_FAMILY_ORDINARY,
    MPITIME_FAMILY_UNMATCHED, /* such as a collective of ranks that are no communicator yet */
    MPITIME_FAMILY_PARTITIONED,
    MPITIME_FAMILY_OTHER_JOB,
    MPITIME_FAMILY_ONE_SIDED,
    MPITIME_FAMILY_IO /* the calls that MPI makes within these are not observed */
};

enum {
    MPITIME_MOST_MARKS = 12
};

/* The words of the stack by which a later call from the same frame is known to have the same site.
 */
struct mpitime_site_marks {
    uint64_t *start; /* where the start of that site's latest call is noted */
    struct mpitime_site_mark {
        const uintptr_t *place;
        uintptr_t value;
    } at[MPITIME_MOST_MARKS + 1]; /* ended by one that never holds, and has the value 0 */
};

/* The caller must know that their places are on the stack that is in use. */
__attribute__((no_sanitize_address)) static inline bool
mpitime_site_marks_hold(const struct mpitime_site_marks *marks)
{
    const struct mpitime_site_mark *mark = marks->at;
#pragma GCC unroll 4
    for (; *mark->place == mark->value; mark++) {
    }
    return mark->value == 0;
}

enum mpitime_poll_outcome {
    MPITIME_POLL_NONE, /* it is no test or non-blocking probe */
    MPITIME_POLL_FAILED,
    MPITIME_POLL_FOUND
};

typedef uint64_t mpitime_context_data[12];

/* One MPI call. */
struct mpitime_context {
    struct mpitime_open_call open; /* which call, and the node that times it, if any */
    const void *caller;            /* its return address; for Fortran, in MPI's own binding */

    /* Known from `before` on. */
    enum mpitime_family family;
    MPI_Comm comm;                    /* or MPI_COMM_NULL */
    struct mpitime_comm_info *window; /* or null */
    int peer;                    /* its destination, target, source or root; or MPI_PROC_NULL */
    bool takes_requests;         /* the operations are those of earlier calls */
    const MPI_Request *requests; /* those that it is given, or the one that it makes; or null */
    struct mpitime_operation *operations; /* a list; none has MPI_PROC_NULL for its peer */

    /* Known in `leave`. */
    bool has_returned; /* and was not left by an exception */
    int result;
    uint64_t bytes; /* that it has sent */
    enum mpitime_poll_outcome poll;

    /* Known in `start`, and in `done` for the rest. */
    bool is_timed; /* by a node of its own, and not within another MPI call */
    uint32_t site; /* set by the module that tells call sites apart; or 0 */
    const struct mpitime_site_marks *marks; /* likewise; or null */
    uint64_t size; /* the bytes of its largest message, or of what it synchronises */

    /* Known in `start`. Times are the timer's readings. */
    const void *frame; /* a place in the wrapper's */
    struct mpitime_thread_tree *thread;
    uint64_t start;

    /* Known in `done`. Many polls that have failed may be told as one; then `start` is `end`. */
    uint64_t calls, ticks; /* the second is 0 unless it is timed */
    uint64_t end, work;    /* the second is mpitime_observers_work() of `start` */

    /* These are not for observers. */
    bool is_observed, is_tracked, is_persistent, took_effect, is_finished;
    bool has_one; /* operation at most; set only where the compiler gains by it */
    int count;    /* of requests, or else of `own` */
    MPI_Status *statuses, *few_statuses, *many_statuses;
    const MPI_Request *requests_before; /* if MPI has been called already, the handles until then */
    struct mpitime_operation *own;
    mpitime_context_data *observers_own; /* it starts without a value */
};

/* It is written so that the compiler sees when a call has one operation of its own.
 * NOLINTBEGIN(bugprone-macro-parentheses): a name and a type */
#define MPITIME_EACH_OPERATION(operation, context)                                                 \
    for (bool more = (context)->operations; more; more = false)                                    \
        for (struct mpitime_operation *operation = (context)->operations; more;                    \
             more = !(context)->has_one && (operation = operation->next))

/* An observer's own data in a context or an operation. It does not compile if `type` is too large.
 */
#define MPITIME_OWN(type, holder, slot)                                                            \
    ((type *)(void *)(holder)->observers_own[slot] +                                               \
     0 * sizeof(char[sizeof(type) <= sizeof *(holder)->observers_own ? 1 : -1]))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The call's operations, for a function that is not inlined. A single one is copied; see steps.h.
 */
MPITIME_HOT const struct mpitime_operation *
mpitime_context_copy_operations(const struct mpitime_context *context,
                                struct mpitime_operation *copy)
{
    if (context->takes_requests || !context->has_one || !context->operations) {
        return context->operations;
    }
    *copy = *context->own;
    return copy;
}

/* `slot` is for MPITIME_OWN. */
typedef void mpitime_observer_function(struct mpitime_context *context, size_t slot);

/* Each may be null. An observer has either the first four or the last two. */
struct mpitime_observer {
    /* These run within the call's time, and may call MPI and change errno. With them, operations
     * and communicators have full lists of their partners, and windows are not followed. */
    mpitime_observer_function *enter;  /* first */
    mpitime_observer_function *before; /* the operations are known, and MPI is about to be called */
    mpitime_observer_function *after;  /* MPI has just returned */
    mpitime_observer_function *leave;  /* last, with the operations' new states; always called */

    /* These have the lock of lock.h, and must not change errno. They are on the path of every
     * message, so they must be quick. */
    mpitime_observer_function *start; /* as `before` */
    mpitime_observer_function *done;  /* as `leave`, once the call has been counted */

    bool keeps_data; /* by MPITIME_OWN; two observers may */

    /* They are mpitime_NAME_start and _done of the module's inline.h. The common calls are fastest
     * when the modules that have one, and no others, have an observer. */
    bool is_inlined;
};

/* Before the wrappers are bound. Null is ignored. */
void mpitime_observers_add(const struct mpitime_observer *observer);
bool mpitime_observers_exist(void);

/* Whether there are `count`, and all are inlined. */
bool mpitime_observers_are_inlined(size_t count);

/* Before the observers' data is read. */
void mpitime_observers_catch_up(void);

/* Needs the lock. A clock that stands still while the main thread is in MPI. `ticks` is after its
 * latest call. */
uint64_t mpitime_observers_work(uint64_t ticks);

/* On once MPI is up, and off in MPI_Finalize. */
void mpitime_observers_switch(bool on);

#endif
