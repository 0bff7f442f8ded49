/* The table that keeps operations for as long as their requests last. Any thread may use it. */
#ifndef MPITIME_COMM_REQUESTS_H
#define MPITIME_COMM_REQUESTS_H

#include "ompi/comm/operation.h"

enum {
    MPITIME_REQUEST_SLOT_BITS = 12
};

#pragma GCC visibility push(hidden)

extern struct mpitime_requests {
    bool has_pairs;                   /* some request has had two operations */
    struct mpitime_operation *unused; /* a list */
    struct mpitime_operation *slots[1 << MPITIME_REQUEST_SLOT_BITS];
} mpitime_requests;

/* Needs the lock. Null if there is no room. */
struct mpitime_operation *mpitime_operation_allocate(bool is_persistent);

/* Frees all that are under this handle. */
void mpitime_requests_drop(MPI_Request request);

/* After a call that was left by an exception: frees those of a list that are not persistent, and
 * returns the rest. MPI may have freed their requests and left the handles as they were. */
struct mpitime_operation *mpitime_requests_give_up(struct mpitime_operation *list);

/* After persistent requests were started without being taken: returns the bytes that they send.
 * `before` has the handles that they had, since Open MPI may give them new ones. */
uint64_t mpitime_requests_started(int count, const MPI_Request *before,
                                  const MPI_Request *requests);

#pragma GCC visibility pop

MPITIME_HOT void mpitime_operation_free(struct mpitime_operation *operation)
{
    mpitime_operation_clear(operation);
    mpitime_comm_lock();
    operation->next = mpitime_requests.unused;
    mpitime_requests.unused = operation;
    mpitime_comm_unlock();
}

/* Needs the lock. The link to the first operation under a handle, or the null that ends its slot.
 */
MPITIME_HOT struct mpitime_operation **mpitime_requests_find(MPI_Request request)
{
    struct mpitime_operation **link =
        &mpitime_requests
             .slots[(uintptr_t)request * MPITIME_HASH_FACTOR >> (64 - MPITIME_REQUEST_SLOT_BITS)];
    while (*link && MPITIME_UNLIKELY((*link)->request != request)) {
        link = &(*link)->next;
    }
    return link;
}

/* Needs the lock. */
MPITIME_HOT void mpitime_requests_put(struct mpitime_operation *operation, MPI_Request request)
{
    struct mpitime_operation **link = mpitime_requests_find(request);
    operation->status = NULL;
    operation->state = mpitime_operation_is_active(operation) ? MPITIME_OPERATION_PENDING
                                                              : MPITIME_OPERATION_INACTIVE;
    operation->is_new = false;
    operation->request = request;
    operation->next = operation->behind = NULL;
    *(*link ? &(*link)->last->behind : link) = operation;
    (*link)->last = operation;
}

/* Moves a new operation into the table. Without room, clears it and returns false. */
MPITIME_HOT bool mpitime_requests_add(MPI_Request request, struct mpitime_operation *operation)
{
    /* A persistent request has a handle of its own, so what is there was freed out of our sight. */
    if (operation->is_persistent) {
        mpitime_requests_drop(request);
    }
    struct mpitime_operation *copy = NULL;
    mpitime_comm_lock();
    if (MPITIME_LIKELY(request != MPI_REQUEST_NULL && mpitime_requests.unused)) {
        copy = mpitime_requests.unused;
        mpitime_requests.unused = copy->next;
    } else if (request != MPI_REQUEST_NULL) {
        copy = mpitime_operation_allocate(operation->is_persistent);
    }
    if (copy) {
        *copy = *operation;
        if (operation->is_one_of_two) {
            MPITIME_POKE(mpitime_requests.has_pairs, true);
        }
        mpitime_requests_put(copy, request);
    }
    mpitime_comm_unlock();
    if (!copy) {
        mpitime_operation_clear(operation);
    }
    return copy || request == MPI_REQUEST_NULL;
}

/* Takes the operations of a call's requests out of the table, as a list in their order. They must
 * be out during the call, since a request that completes may at once be another thread's. */
MPITIME_HOT struct mpitime_operation *mpitime_requests_take(int count, const MPI_Request *requests)
{
    struct mpitime_operation *list = NULL;
    struct mpitime_operation **end = &list;
    mpitime_comm_lock();
    for (int i = 0; i < count; i++) {
        struct mpitime_operation **link = mpitime_requests_find(requests[i]);
        for (int left = 2; *link && left-- > 0;) {
            struct mpitime_operation *operation = *link;
            *end = operation;
            end = &operation->next;
            operation->index = i;
            *link = operation->behind ? operation->behind : operation->next;
            if (!operation->behind) {
                break;
            }
            operation->behind->next = operation->next;
            operation->behind->last = operation->last;
            left = operation->is_one_of_two ? left : 0;
        }
    }
    mpitime_comm_unlock();
    *end = NULL;
    return list;
}

/* After the call: puts them back under the handles that their requests have now, and frees those
 * whose requests are gone. */
MPITIME_HOT void mpitime_requests_put_back(struct mpitime_operation *list,
                                           const MPI_Request *requests)
{
    while (list) {
        struct mpitime_operation *operation = list;
        list = operation->next;
        if (requests[operation->index] == MPI_REQUEST_NULL) {
            mpitime_operation_free(operation);
        } else {
            mpitime_comm_lock();
            mpitime_requests_put(operation, requests[operation->index]);
            mpitime_comm_unlock();
        }
    }
}

#endif
