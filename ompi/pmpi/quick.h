/* Tells the observers that have `start` and `done` of a call, with its times and sizes. */
#ifndef MPITIME_PMPI_QUICK_H
#define MPITIME_PMPI_QUICK_H

#include "ompi/pmpi/steps.h"

#ifdef MPITIME_COMMON_CALLS /* generate.pl defines these */
MPITIME_HOT void mpitime_observers_start(struct mpitime_context *context);
MPITIME_HOT void mpitime_observers_done(struct mpitime_context *context);
#define MPITIME_TELL(context, function) mpitime_observers_##function(context)
#else
#define MPITIME_TELL(context, function)                                                            \
    for (size_t i = 0; i < mpitime_observers.count; i++) {                                         \
        if (mpitime_observers.at[i].function) {                                                    \
            mpitime_observers.at[i].function(context, mpitime_observers.slots[i]);                 \
        }                                                                                          \
    }
#endif

/* In a loop that does nothing but poll, the time between the calls is theirs too. Whether that
 * holds for a poll that starts at `start`, within the node `parent`. */
MPITIME_HOT bool mpitime_quick_spins(const struct mpitime_thread_tree *thread, uint32_t parent,
                                     uint64_t start)
{
    return start - thread->polled <= mpitime_observers.spin &&
           mpitime_thread_node(thread, parent)->start <= thread->polled;
}

MPITIME_HOT void mpitime_quick_join_polls(struct mpitime_context *context)
{
    struct mpitime_thread_tree *thread = context->thread;
    struct mpitime_node *node = context->open.node;
    bool spins = context->poll && mpitime_quick_spins(thread, node->parent, context->start);
    if (spins) {
        MPITIME_POKE(node->total, node->total + (context->start - thread->polled));
        MPITIME_POKE(node->longest, MPITIME_MAX(node->longest, context->end - thread->polled));
        context->start = thread->polled;
        context->ticks = context->end - context->start;
    }
    bool has_failed = context->poll == MPITIME_POLL_FAILED;
    MPITIME_POKE(thread->polls, spins && has_failed ? thread->polls + 1 : 0);
    MPITIME_POKE(thread->polled, has_failed ? context->end : 0);
}

MPITIME_HOT void mpitime_quick_read_status(struct mpitime_operation *operation)
{
#ifdef OPEN_MPI /* asking would cost a tenth of a small message's latency */
    operation->block = operation->status->_ucount;
#else
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(operation->status, MPI_BYTE, &bytes);
    operation->block = bytes > 0 ? (uint64_t)bytes : 0;
#endif
    if (operation->peer == MPI_ANY_SOURCE) {
        operation->world_peer =
            mpitime_comm_world_rank(operation->comm, operation->status->MPI_SOURCE);
    }
}

MPITIME_HOT void mpitime_quick_find_size(struct mpitime_context *context)
{
    bool is_access = false;
    MPITIME_EACH_OPERATION (operation, context) {
        if (operation->kind >= MPITIME_OPERATION_RECEIVE &&
            operation->kind <= MPITIME_OPERATION_PROBE &&
            operation->state == MPITIME_OPERATION_DONE && operation->status && operation->comm) {
            mpitime_quick_read_status(operation);
        }
        is_access |=
            operation->kind == MPITIME_OPERATION_PUT || operation->kind == MPITIME_OPERATION_GET;
        context->size = MPITIME_MAX(context->size, operation->block);
    }
    if (context->window) {
        uint64_t accessed = MPITIME_PEEK(context->window->accessed);
        MPITIME_POKE(context->window->accessed, is_access ? accessed + context->size : 0);
        context->size = is_access ? context->size : accessed;
    }
}

MPITIME_HOT void mpitime_quick_start(struct mpitime_context *context)
{
    const struct mpitime_node *node = context->open.node;
    context->thread = mpitime_own_tree;
    context->is_timed =
        MPITIME_IS_COMMON ||
        (node && node->key == mpitime_bindings[context->open.call].key &&
         mpitime_key_kind(mpitime_thread_node(context->thread, node->parent)->key) ==
             MPITIME_KIND_USER);
    context->start = node && context->is_timed ? node->start : mpitime_recorder_read();
    mpitime_comm_lock();
    MPITIME_TELL(context, start);
    mpitime_comm_unlock();
}

/* Ends the call's region. */
MPITIME_HOT void mpitime_quick_leave(struct mpitime_context *context)
{
    context->calls = 1;
    if (!context->is_timed) {
        mpitime_call_leave(&context->open);
        context->end = mpitime_recorder_read();
        return;
    }
    context->ticks = mpitime_call_close(&context->open);
    context->end = context->start + context->ticks;
    if (context->poll || MPITIME_UNLIKELY(context->thread->polled)) {
        mpitime_quick_join_polls(context);
    }
}

MPITIME_HOT void mpitime_quick_tell(struct mpitime_context *context)
{
    mpitime_quick_find_size(context);
    mpitime_comm_lock();
    context->work = context->start - mpitime_observers.in_mpi;
    if (context->thread->stored.called_init) {
        mpitime_observers.in_mpi += context->ticks;
    }
    MPITIME_TELL(context, done);
    mpitime_comm_unlock();
}

#endif
