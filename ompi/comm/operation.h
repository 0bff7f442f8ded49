/* What an MPI call does with one partner, or with all of a collective. */
#ifndef MPITIME_COMM_OPERATION_H
#define MPITIME_COMM_OPERATION_H

#include "ompi/comm/comm_info.h"

#include <stdlib.h>

enum mpitime_operation_kind {
    MPITIME_OPERATION_SEND,
    MPITIME_OPERATION_RECEIVE,
    MPITIME_OPERATION_MATCH, /* a probe that takes the message */
    MPITIME_OPERATION_PROBE,
    MPITIME_OPERATION_PUT, /* or any other access that sends */
    MPITIME_OPERATION_GET,
    MPITIME_OPERATION_EPOCH, /* its peer is an enum mpitime_epoch_step, and its tag the number */
    MPITIME_OPERATION_COLLECTIVE,
    MPITIME_OPERATION_NEIGHBOURS
};

enum mpitime_epoch_step {
    MPITIME_EPOCH_POST,
    MPITIME_EPOCH_START,
    MPITIME_EPOCH_WAIT,
    MPITIME_EPOCH_COMPLETE
};

enum mpitime_operation_state {
    MPITIME_OPERATION_INACTIVE, /* its request is there, but has nothing under way */
    MPITIME_OPERATION_STARTING, /* in the present call */
    MPITIME_OPERATION_PENDING,  /* since an earlier call */

    /* The ways in which it ends in the present call. */
    MPITIME_OPERATION_DONE,
    MPITIME_OPERATION_WITHDRAWN, /* it failed, found nothing or was cancelled: no peer sees it */
    MPITIME_OPERATION_LOST       /* its request was freed or gave an error; MPI may go on with it */
};

/* Whether an operation can end before its partners have started theirs. */
enum mpitime_waits {
    MPITIME_WAITS_NEVER,
    MPITIME_WAITS_IF_LARGE, /* if its `block` is too large to be sent eagerly */
    MPITIME_WAITS_LIKELY,
    MPITIME_WAITS_FOR_RECEIVE, /* a synchronous send */
    MPITIME_WAITS_FOR_DATA
};

/* One send, receive, probe, access to a window or collective. */
struct mpitime_operation {
    struct mpitime_operation *next; /* of the same call; or in the table, of the same slot */
    int index;                      /* of its request in that call */

    enum mpitime_operation_kind kind;
    enum mpitime_operation_state state;
    bool is_persistent, is_partitioned;
    bool is_one_of_two;             /* under one request, of MPI_Isendrecv */
    struct mpitime_comm_info *comm; /* null for a bad communicator, or without memory */
    int peer;                       /* in `comm`, or MPI_ANY_SOURCE; 0 for a collective */
    int tag;                  /* or MPI_ANY_TAG; a collective's number on `comm`, or its round's */
    const MPI_Status *status; /* once a receive or a probe is done; it may stay null */
    int world_peer;           /* or MPI_UNDEFINED; that of a wildcard, once it is done */
    bool is_new;              /* it has been started by the present call */
    bool is_root;

    /* The rest is known once the call that made it has succeeded. */
    uint64_t bytes; /* that it sends */
    enum mpitime_waits waits;
    uint64_t block;      /* the bytes for one partner; of a receive, its room until it is done */
    int first, end;      /* the range of mpitime_operation_partners() that it waits for... */
    bool *gives_nothing; /* ...except these; may be null */

    /* In the table. MPI may give one handle to all sends that complete at once, so those form a
     * queue, whose first is in the slot's list and knows the last. */
    MPI_Request request;
    struct mpitime_operation *behind, *last;

    uint64_t observers_own[2][6]; /* each one's first word starts as zero */
};

MPITIME_HOT bool mpitime_operation_is_active(const struct mpitime_operation *operation)
{
    return operation->state == MPITIME_OPERATION_STARTING ||
           operation->state == MPITIME_OPERATION_PENDING;
}

MPITIME_HOT bool mpitime_operation_is_collective(const struct mpitime_operation *operation)
{
    return operation->kind >= MPITIME_OPERATION_COLLECTIVE;
}

MPITIME_HOT const struct mpitime_ranks *
mpitime_operation_partners(const struct mpitime_operation *operation)
{
    return operation->kind == MPITIME_OPERATION_NEIGHBOURS ? &operation->comm->sources
                                                           : &operation->comm->peers;
}

/* Frees what it holds. */
MPITIME_HOT void mpitime_operation_clear(struct mpitime_operation *operation)
{
    mpitime_comm_info_release(operation->comm);
    if (MPITIME_UNLIKELY(operation->gives_nothing)) {
        free(operation->gives_nothing);
    }
}

#endif
