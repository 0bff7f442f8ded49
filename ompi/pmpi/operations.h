/* Makes and completes the operations of one MPI call, as the words of calls.table describe them. */
#ifndef MPITIME_PMPI_OPERATIONS_H
#define MPITIME_PMPI_OPERATIONS_H

#include "ompi/comm/bytes.h"
#include "ompi/pmpi/steps.h"

#include <stdlib.h>

/* Partners of a collective, besides a single rank. */
enum {
    ALL = INT32_MIN,
    LOWER
};

enum {
    MPITIME_FEW_STATUSES = 16
};

#pragma GCC visibility push(hidden)

/* No common call has these steps. */
void mpitime_context_close_window(struct mpitime_context *context, const MPI_Win *window);
void mpitime_context_open_window(const struct mpitime_context *context, MPI_Win made);
void mpitime_context_wait_for_blocks(struct mpitime_context *context, struct mpitime_counts counts,
                                     MPI_Datatype type, const MPI_Datatype *types);
void mpitime_context_name(const struct mpitime_context *context, MPI_Comm made);
void mpitime_context_name_by(const struct mpitime_context *context, MPI_Comm made, const char *tag);

#pragma GCC visibility pop

MPITIME_STEP void mpitime_operation_join(struct mpitime_operation *operation,
                                         struct mpitime_comm_info *comm, int root)
{
    operation->comm = comm;
    if (comm && mpitime_operation_is_collective(operation)) {
        operation->tag = (int)(comm->collectives++ % INT32_MAX);
        operation->is_root =
            root == MPI_ROOT || (root == comm->own_rank && comm->members == comm->peers.count);
    } else if (comm && operation->kind == MPITIME_OPERATION_EPOCH) {
        unsigned *epoch = &comm->epochs[operation->peer % 2];
        *epoch += operation->peer <= MPITIME_EPOCH_START;
        operation->tag = (int)(*epoch % INT32_MAX);
    } else if (comm) {
        operation->world_peer = mpitime_comm_world_rank(comm, operation->peer);
    }
}

/* Asking MPI about a bad communicator would call the program's error handler once more. So one that
 * is new to us is looked at after the call, where the observers can wait that long. */
MPITIME_HOT struct mpitime_comm_info *mpitime_context_comm(const struct mpitime_context *context)
{
    if (context->window) {
        mpitime_comm_lock();
        context->window->holders++;
        mpitime_comm_unlock();
        return context->window;
    }
    return mpitime_observers_are_quick() ? mpitime_comm_info_find(context->comm)
                                         : mpitime_comm_info_hold(context->comm);
}

MPITIME_STEP void mpitime_context_add(struct mpitime_context *context,
                                      enum mpitime_operation_kind kind, int peer, int tag,
                                      enum mpitime_waits waits)
{
    if (!context->is_tracked || peer == MPI_PROC_NULL ||
        (context->family == MPITIME_FAMILY_ONE_SIDED && !mpitime_observers_are_quick())) {
        return;
    }
    struct mpitime_operation *operation = &context->own[context->count++];
    operation->next = context->operations;
    operation->index = 0;
    operation->kind = kind;
    operation->state =
        context->is_persistent ? MPITIME_OPERATION_INACTIVE : MPITIME_OPERATION_STARTING;
    operation->is_persistent = context->is_persistent;
    operation->is_partitioned = context->family == MPITIME_FAMILY_PARTITIONED;
    operation->is_one_of_two = false;
    operation->peer = peer;
    operation->tag = tag;
    operation->status = NULL;
    operation->world_peer = MPI_UNDEFINED;
    operation->is_new = operation->is_root = false;
    operation->bytes = operation->block = 0;
    operation->waits = waits;
    operation->first = operation->end = 0;
    operation->gives_nothing = NULL;
    operation->observers_own[0][0] = operation->observers_own[1][0] = 0;
    context->operations = operation;
    mpitime_operation_join(operation, context->is_observed ? mpitime_context_comm(context) : NULL,
                           context->peer);
}

MPITIME_STEP void mpitime_context_use_window(struct mpitime_context *context, MPI_Win window)
{
    context->family = MPITIME_FAMILY_ONE_SIDED;
    context->window = context->is_observed ? mpitime_window_info_find(window) : NULL;
}

MPITIME_STEP void mpitime_context_take(struct mpitime_context *context, int count,
                                       const MPI_Request *requests, bool starts)
{
    context->takes_requests = true;
    context->requests = requests;
    context->count = count;
    requests = context->requests_before ? context->requests_before : requests;
    context->operations =
        context->is_tracked && requests ? mpitime_requests_take(count, requests) : NULL;
    MPITIME_EACH_OPERATION (operation, context) {
        if (starts && operation->is_persistent) {
            operation->state = MPITIME_OPERATION_STARTING;
            /* Ranks may start persistent collectives in any order, so each counts its own rounds.
             */
            if (mpitime_operation_is_collective(operation)) {
                operation->tag =
                    (int)(((uint32_t)operation->tag * 1103515245U + 12345U) & INT32_MAX);
            }
        }
    }
}

/* A status tells the source and size of a message, and whether it was cancelled. But Open MPI's
 * calls for many requests report the error of a persistent one only if statuses are ignored. */
MPITIME_HOT bool mpitime_context_needs_statuses(const struct mpitime_context *context)
{
    bool is_needed = !mpitime_observers_are_quick() && context->operations;
    MPITIME_EACH_OPERATION (operation, context) {
        if (operation->is_persistent && mpitime_observers_are_quick()) {
            return false;
        }
        is_needed |= operation->kind != MPITIME_OPERATION_SEND ||
                     MPITIME_PEEK(mpitime_observers.any_cancelled);
    }
    return is_needed;
}

/* What to give to MPI: statuses of our own, if we need them and the program ignores its. */
MPITIME_STEP MPI_Status *mpitime_context_statuses(struct mpitime_context *context,
                                                  MPI_Status *given, const MPI_Status *ignore)
{
    size_t count =
        given == ignore && mpitime_context_needs_statuses(context) ? (size_t)context->count : 0;
    if (given != ignore) {
        context->statuses = given;
    } else if (count > MPITIME_FEW_STATUSES) {
        int saved = errno;
        context->statuses = context->many_statuses = calloc(count, sizeof *given);
        errno = saved;
    } else if (count > 0) {
        context->statuses = memset(context->few_statuses, 0, count * sizeof *given);
    }
    return context->statuses ? context->statuses : given;
}

/* A call's first operation is the one that sends. */
MPITIME_STEP void mpitime_context_send(struct mpitime_context *context, uint64_t bytes)
{
    context->bytes = context->is_persistent || context->result != MPI_SUCCESS ? 0 : bytes;
    if (context->operations && context->own->kind != MPITIME_OPERATION_RECEIVE) {
        context->own->bytes = context->own->block = bytes;
    }
}

MPITIME_STEP void mpitime_context_receive(struct mpitime_context *context, uint64_t room)
{
    if (context->operations) {
        context->operations->block = room;
    }
}

MPITIME_STEP void mpitime_context_wait(struct mpitime_context *context, enum mpitime_waits waits,
                                       int partner, uint64_t block)
{
    struct mpitime_operation *operation = context->operations;
    if (operation && operation->comm) {
        /* MPI may return at once from a collective that moves no bytes. */
        operation->waits = waits == MPITIME_WAITS_FOR_DATA && !block ? MPITIME_WAITS_NEVER : waits;
        operation->block = block;
        operation->first = MPITIME_MAX(partner, 0);
        operation->end = partner == ALL     ? INT32_MAX
                         : partner == LOWER ? operation->comm->own_rank
                                            : partner + 1;
    }
}

MPITIME_HOT void mpitime_operation_complete(const struct mpitime_context *context,
                                            struct mpitime_operation *operation, int position)
{
    if (operation->state != MPITIME_OPERATION_PENDING) {
        return;
    }
    int cancelled = 0;
    operation->status = context->statuses ? &context->statuses[position] : NULL;
    if (operation->status && MPITIME_PEEK(mpitime_observers.any_cancelled) &&
        operation->kind <= MPITIME_OPERATION_RECEIVE) {
        PMPI_Test_cancelled(operation->status, &cancelled);
    }
    operation->state = !operation->status && !mpitime_observers_are_quick() ? MPITIME_OPERATION_LOST
                       : cancelled ? MPITIME_OPERATION_WITHDRAWN
                                   : MPITIME_OPERATION_DONE;
    if (operation->is_one_of_two) { /* MPICH does not fill it in */
        operation->status = NULL;
    }
}

/* The requests at `indices` are complete; or with null, all. */
MPITIME_STEP void mpitime_context_complete(struct mpitime_context *context, int count,
                                           const int *indices)
{
    if (!indices) {
        MPITIME_EACH_OPERATION (operation, context) {
            mpitime_operation_complete(context, operation, operation->index);
        }
        return;
    }
    struct mpitime_operation *operation = context->operations;
    for (int i = 0; operation && i < count; i++) {
        /* The indices are mostly in rising order, so the search goes on from the last one. */
        operation = operation->index < indices[i] ? operation : context->operations;
        while (operation->next && operation->index < indices[i]) {
            operation = operation->next;
        }
        for (struct mpitime_operation *each = operation; each && each->index == indices[i];
             each = each->next) {
            mpitime_operation_complete(context, each, i);
        }
    }
}

MPITIME_HOT void mpitime_operation_settle_own(const struct mpitime_context *context,
                                              struct mpitime_operation *operation)
{
    if (operation->is_persistent) {
        return;
    }
    if (!context->took_effect || context->poll == MPITIME_POLL_FAILED) {
        operation->state = MPITIME_OPERATION_WITHDRAWN;
        if (operation->comm && mpitime_operation_is_collective(operation)) {
            operation->comm->collectives--;
        }
        return;
    }
    operation->is_new = true;
    if (!context->requests) {
        operation->state = MPITIME_OPERATION_DONE;
        operation->status = context->statuses;
    }
}

MPITIME_HOT void mpitime_operation_settle_taken(struct mpitime_context *context,
                                                struct mpitime_operation *operation)
{
    if (operation->state == MPITIME_OPERATION_STARTING && context->took_effect) {
        context->bytes += operation->bytes;
        operation->is_new = true;
    }
    if (mpitime_operation_is_active(operation) &&
        context->requests[operation->index] == MPI_REQUEST_NULL) {
        operation->state = MPITIME_OPERATION_LOST;
    }
}

/* Gives the operations the states that they have as the call ends. */
MPITIME_HOT void mpitime_context_settle(struct mpitime_context *context)
{
    MPITIME_EACH_OPERATION (operation, context) {
        if (context->takes_requests) {
            mpitime_operation_settle_taken(context, operation);
        } else {
            mpitime_operation_settle_own(context, operation);
        }
    }
}

/* Returns false if there is no room. */
MPITIME_HOT bool mpitime_context_keep_operations(struct mpitime_context *context)
{
    if (context->takes_requests) {
        mpitime_requests_put_back(context->has_returned
                                      ? context->operations
                                      : mpitime_requests_give_up(context->operations),
                                  context->requests);
        return true;
    }
    bool has_all = true;
    MPITIME_EACH_OPERATION (operation, context) {
        if (context->requests && context->took_effect) {
            operation->is_one_of_two = context->count > 1;
            has_all &= mpitime_requests_add(*context->requests, operation);
        } else {
            mpitime_operation_clear(operation);
        }
    }
    return has_all;
}

#endif
