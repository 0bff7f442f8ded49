/* Counts each message by its size and its peer. */
#ifndef MPITIME_MPI_MESSAGES_INLINE_H
#define MPITIME_MPI_MESSAGES_INLINE_H

#include "ompi/pmpi/observer.h"
#include "opal/modules/messages/section.h"

#pragma GCC visibility push(hidden)

extern struct mpitime_own_messages {
    struct {
        uint64_t count, bytes, ticks;
    } sizes[MPITIME_TRAFFIC_KINDS][MPITIME_SIZE_CLASSES];
    struct mpitime_pair *recent[64]; /* by the peer's rank */
} mpitime_own_messages;

/* -1 stands for this rank. The pair is added if it is new; null past a limit. */
struct mpitime_pair *mpitime_messages_find_pair(int from, int to);

#pragma GCC visibility pop

MPITIME_HOT void mpitime_messages_count_pair(int peer, bool is_get, uint64_t bytes)
{
    int from = is_get ? peer : -1;
    int to = is_get ? -1 : peer;
    struct mpitime_pair **recent =
        &mpitime_own_messages.recent[(unsigned)peer % MPITIME_COUNT(mpitime_own_messages.recent)];
    if (MPITIME_UNLIKELY(!*recent || (*recent)->from != from || (*recent)->to != to)) {
        struct mpitime_pair *found = mpitime_messages_find_pair(from, to);
        *recent = found;
    }
    if (*recent) {
        (*recent)->count++;
        (*recent)->bytes += bytes;
    }
}

MPITIME_HOT void mpitime_messages_count(const struct mpitime_operation *operation)
{
    bool is_get = operation->kind == MPITIME_OPERATION_GET;
    bool is_collective = mpitime_operation_is_collective(operation);
    if (!is_collective && !is_get && operation->kind != MPITIME_OPERATION_SEND &&
        operation->kind != MPITIME_OPERATION_PUT) {
        return;
    }
    uint64_t bytes = is_get ? operation->block : operation->bytes;
    unsigned size = mpitime_size_class(operation->block);
    mpitime_own_messages.sizes[is_collective][size].count++;
    mpitime_own_messages.sizes[is_collective][size].bytes += bytes;
    if (operation->world_peer != MPI_UNDEFINED) {
        mpitime_messages_count_pair(operation->world_peer, is_get, bytes);
    }
}

/* A call's time goes to the largest message that it sends or completes. */
MPITIME_HOT void mpitime_messages_done(struct mpitime_context *context, size_t slot)
{
    (void)slot;
    if (!context->open.node || (!context->operations && !context->window)) {
        return;
    }
    bool is_collective = false;
    MPITIME_EACH_OPERATION (operation, context) {
        is_collective |= mpitime_operation_is_collective(operation) && !context->window;
        if (operation->is_new &&
            (!context->window || !mpitime_operation_is_collective(operation))) {
            mpitime_messages_count(operation);
        }
    }
    mpitime_own_messages.sizes[is_collective][mpitime_size_class(context->size)].ticks +=
        context->ticks;
}

#endif
