/* Follows one MPI call from its start to its end, and tells the observers. */
#ifndef MPITIME_PMPI_CONTEXT_H
#define MPITIME_PMPI_CONTEXT_H

#include "ompi/pmpi/operations.h"
#include "ompi/pmpi/polls.h"

#define MPITIME_NOTIFY(context, function)                                                          \
    if (!mpitime_observers_are_quick() && (context)->is_observed) {                                \
        mpitime_observers_notify(context, offsetof(struct mpitime_observer, function));            \
    }

/* Starts the region of a common call, and returns its node. Declines with null whatever is unusual,
 * which the general wrapper then does. */
MPITIME_HOT struct mpitime_node *mpitime_common_enter(enum mpitime_call call)
{
    return MPITIME_LIKELY(mpitime_observers_see_thread()) ? mpitime_call_enter_quickly(call) : NULL;
}

/* With `always`, operations are tracked even if no observer is on. See MPITIME_CONTEXT. */
MPITIME_STEP void mpitime_context_enter(struct mpitime_context *context, enum mpitime_call call,
                                        const void *const *caller, bool always,
                                        struct mpitime_node *node)
{
    bool is_observed = MPITIME_IS_COMMON || mpitime_observers_see_thread();
    *context = MPITIME_IS_COMMON ? (struct mpitime_context){0} : mpitime_empty_context;
    context->open.call = call;
    context->open.node = MPITIME_IS_COMMON ? node : mpitime_call_enter(call, *caller);
    context->caller =
        !MPITIME_IS_COMMON && mpitime_counted_caller ? mpitime_counted_caller : *caller;
    context->frame = caller;
    context->comm = MPI_COMM_NULL;
    context->peer = MPI_PROC_NULL;
    context->is_observed = is_observed;
    context->is_tracked = is_observed || (always && !mpitime_comm_is_held);
}

/* Around MPI's part. The second returns whether the call took effect; only then are the arguments
 * known to be good. */
MPITIME_STEP void mpitime_context_before(struct mpitime_context *context)
{
    if (context->family == MPITIME_FAMILY_IO && context->is_observed) {
        mpitime_is_in_io = true;
    }
    MPITIME_NOTIFY(context, before)
    if (context->is_observed && mpitime_observers_are_quick()) {
        mpitime_quick_start(context);
    }
}

/* A message that was cut short has been received all the same. */
static inline bool mpitime_is_truncation(int error)
{
    int class = error;
    PMPI_Error_class(error, &class);
    return class == MPI_ERR_TRUNCATE;
}

MPITIME_STEP bool mpitime_context_after(struct mpitime_context *context, int result)
{
    MPITIME_NOTIFY(context, after)
    context->has_returned = true;
    context->result = result;
    context->took_effect =
        MPITIME_LIKELY(result == MPI_SUCCESS) ||
        (context->operations && !context->takes_requests && mpitime_is_truncation(result));
    if (context->took_effect && context->is_observed && !context->takes_requests) {
        MPITIME_EACH_OPERATION (operation, context) {
            if (MPITIME_UNLIKELY(!operation->comm) && mpitime_observers_are_quick()) {
                mpitime_operation_join(operation, mpitime_comm_info_hold(context->comm),
                                       context->peer);
            }
        }
    }
    return context->took_effect;
}

/* The wrapper of a common call does this itself once MPI has succeeded, so that the compiler knows
 * the result. A `poll` may then be remembered. */
MPITIME_HOT void mpitime_context_finish(struct mpitime_context *context,
                                        const struct mpitime_poll *poll)
{
    context->is_finished = true;
    mpitime_context_settle(context);
    if (context->is_observed && mpitime_observers_are_quick()) {
        mpitime_quick_leave(context);
        if (context->poll != MPITIME_POLL_FAILED || context->thread != mpitime_polls.thread) {
            mpitime_polls_settle();
        }
        mpitime_quick_tell(context);
        mpitime_comm_info_release(context->window);
        if (poll && context->poll == MPITIME_POLL_FAILED) {
            mpitime_polls_add(context, poll);
        }
    } else {
        MPITIME_NOTIFY(context, leave)
        mpitime_call_leave(&context->open);
    }
    if (context->open.node && context->bytes) {
        mpitime_call_sent(context->open.node, context->bytes);
    }
    if (context->family == MPITIME_FAMILY_IO && context->is_observed) {
        mpitime_is_in_io = false;
    }
    bool is_kept = !context->operations || mpitime_context_keep_operations(context);
    if (MPITIME_UNLIKELY(!is_kept || context->many_statuses)) {
        mpitime_observers_clean_up(context->many_statuses, !is_kept);
    }
}

MPITIME_STEP void mpitime_context_leave(struct mpitime_context *context)
{
    if (!context->is_finished) {
        mpitime_context_finish(context, NULL);
    }
}

/* Declares `context`, which is left by a cleanup, as any timed call is. `caller` points to the
 * return address, in the frame of the outermost wrapper. `node` is that of a common call. */
#define MPITIME_CONTEXT(name, caller, always, node)                                                \
    struct mpitime_operation own_operations[2];                                                    \
    mpitime_context_data observers_own[2];                                                         \
    MPI_Status few_statuses[MPITIME_FEW_STATUSES];                                                 \
    __attribute__((cleanup(mpitime_context_leave))) struct mpitime_context context;                \
    mpitime_context_enter(&context, MPITIME_CALL_##name, caller, always, node);                    \
    context.own = own_operations;                                                                  \
    context.observers_own = observers_own;                                                         \
    context.few_statuses = few_statuses;                                                           \
    MPITIME_NOTIFY(&context, enter)                                                                \
    (void)0

/* The body of MPI_Start and MPI_Startall without observers. A context would triple their cost. */
#define MPITIME_START(name, count, arguments)                                                      \
    MPI_Request before[256];                                                                       \
    if (!request || (size_t)(count) > MPITIME_COUNT(before)) {                                     \
        return observe_##name arguments; /* NOLINT(bugprone-macro-parentheses) */                  \
    }                                                                                              \
    memcpy(before, request, (size_t)(count) * sizeof(MPI_Request));                                \
    MPITIME_TIME_CALL(name, arguments);                                                            \
    uint64_t bytes = mpitime_requests_started(count, before, request)

#endif
