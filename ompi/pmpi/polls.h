/* A shorter way through polls that find nothing, in the wrappers of the common calls.
 *
 * A poll that has failed is remembered, until any other call is made. When it comes again from the
 * same site with the same arguments, it is only clocked, and the observers are told of many at
 * once. If it then finds something, its context is made after the fact. None of this is used under
 * MPI_THREAD_MULTIPLE.
 */
#ifndef MPITIME_PMPI_POLLS_H
#define MPITIME_PMPI_POLLS_H

#include "ompi/pmpi/quick.h"

enum {
    MPITIME_POLLS_AFTER = 16,
    MPITIME_MOST_UNTOLD = 1024 /* calls of one, which the sites of a job that dies would lack */
};

/* All but the last tell a poll from others. */
struct mpitime_poll {
    const void *frame;
    const MPI_Status *status; /* as the program gives it */
    uint64_t handle;          /* the first request, or the communicator */
    uint64_t whom;            /* the count of requests, or the source and the tag */
    uint64_t call;
    const MPI_Request *requests; /* null for a probe */
};

struct mpitime_known_poll {
    struct mpitime_poll poll;
    struct mpitime_node *node;
    uint64_t calls, ticks; /* of which the observers are still to be told */
    bool needs_statuses;
    uint32_t first_request;
    struct mpitime_site_marks marks;

    uint32_t site;
    enum mpitime_operation_kind kind;
    bool has_operation;
    uint64_t size;
};

/* One that has gone the short way, and has found something or given an error. */
struct mpitime_poll_end {
    struct mpitime_node *node;
    const MPI_Request *before; /* the handles that the requests had */
    int result;
};

/* A callback or a signal handler may make a call at any time. */
enum mpitime_polls_state {
    MPITIME_POLLS_IDLE,
    MPITIME_POLLS_BUSY,   /* their data must be left alone */
    MPITIME_POLLS_CALLING /* MPI; or that was left by longjmp. The sums may be told. */
};

#pragma GCC visibility push(hidden)

extern struct mpitime_polls {
    volatile enum mpitime_polls_state state;
    unsigned seen;                      /* in a row, that have failed the long way... */
    struct mpitime_thread_tree *thread; /* ...all on this thread */
    struct mpitime_known_poll *latest;  /* null if it has several requests */
    struct mpitime_buffer statuses;

    /* Of the call under way. */
    struct mpitime_known_poll *current;
    bool is_interrupted; /* by another call, or an exception */
} mpitime_polls;

/* These need the state to be busy. */
struct mpitime_known_poll *mpitime_polls_search(const struct mpitime_poll *poll);
void mpitime_polls_learn(const struct mpitime_known_poll *known);
void mpitime_poll_tell(struct mpitime_known_poll *known);
void mpitime_poll_abandon(const MPI_Request *requests, bool has_returned);

/* Leaves the state busy. */
struct mpitime_poll_end mpitime_poll_resume(int result);

void mpitime_polls_forget(void);

#pragma GCC visibility pop

/* Tells the observers of the polls so far, and forgets them. */
MPITIME_HOT void mpitime_polls_settle(void)
{
    if (MPITIME_UNLIKELY(mpitime_polls.seen > 0)) {
        mpitime_polls_forget();
    }
}

MPITIME_HOT void mpitime_polls_set(enum mpitime_polls_state state)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    mpitime_polls.state = state;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

MPITIME_HOT struct mpitime_poll mpitime_test_of(enum mpitime_call call, const void *frame,
                                                const MPI_Status *status, int count,
                                                const MPI_Request *requests)
{
    bool has_any = MPITIME_LIKELY(requests && count > 0);
    return (struct mpitime_poll){.frame = frame,
                                 .status = status,
                                 .handle = has_any ? (uintptr_t)*requests : 0,
                                 .whom = (uint32_t)count,
                                 .call = call,
                                 .requests = has_any ? requests : NULL};
}

MPITIME_HOT struct mpitime_poll mpitime_probe_of(enum mpitime_call call, const void *frame,
                                                 const MPI_Status *status, MPI_Comm comm,
                                                 int source, int tag)
{
    return (struct mpitime_poll){.frame = frame,
                                 .status = status,
                                 .handle = (uintptr_t)comm,
                                 .whom = (uint64_t)(uint32_t)source << 32 | (uint32_t)tag,
                                 .call = call};
}

/* The frame is compared first, since only then are the marks on the stack that is in use. */
MPITIME_HOT bool mpitime_poll_is_alike(const struct mpitime_known_poll *known,
                                       const struct mpitime_poll *poll,
                                       const struct mpitime_thread_tree *thread)
{
    return known->poll.frame == poll->frame && known->poll.status == poll->status &&
           known->poll.handle == poll->handle && known->poll.whom == poll->whom &&
           known->poll.call == poll->call && known->node->parent == thread->stored.current &&
           mpitime_site_marks_hold(&known->marks);
}

/* Starts the call and returns true, if it is known. */
MPITIME_HOT bool mpitime_poll_start(struct mpitime_poll poll, MPI_Status **status)
{
    struct mpitime_thread_tree *thread = mpitime_own_tree;
    if (MPITIME_UNLIKELY(mpitime_polls.seen <= MPITIME_POLLS_AFTER ||
                         !mpitime_thread_is_hot(thread) ||
                         mpitime_polls.state != MPITIME_POLLS_IDLE || mpitime_comm_is_held)) {
        return false;
    }
    mpitime_polls_set(MPITIME_POLLS_BUSY);
    struct mpitime_known_poll *known = mpitime_polls.latest;
    if (MPITIME_UNLIKELY(!known || !mpitime_poll_is_alike(known, &poll, thread))) {
        struct mpitime_poll copy = poll;
        known = mpitime_polls_search(&copy);
        if (!known) {
            mpitime_polls_set(MPITIME_POLLS_IDLE);
            return false;
        }
    }
    mpitime_polls.current = known;
    *status = known->needs_statuses ? (void *)mpitime_polls.statuses.data : *status;
    uint64_t start = mpitime_timer_read_inline();
    bool spins = mpitime_quick_spins(thread, known->node->parent, start);
    start = *known->marks.start = spins ? thread->polled : start;
    MPITIME_POKE(thread->polls, spins ? thread->polls + 1 : 0);
    mpitime_node_open(thread, (uint32_t)((char *)known->node - thread->base), start);
    mpitime_polls_set(MPITIME_POLLS_CALLING);
    return true;
}

/* In the wrapper, while it goes the short way. */
struct mpitime_open_poll {
    enum mpitime_call call;
    const MPI_Request *requests;
    bool has_failed, has_ended;
};

/* One that is left by an exception counts as failed. */
MPITIME_HOT void mpitime_poll_leave(const struct mpitime_open_poll *open)
{
    if (!open->has_ended) {
        mpitime_polls_set(MPITIME_POLLS_BUSY);
        struct mpitime_known_poll *known = mpitime_polls.current;
        struct mpitime_node *node = known->node;
        uint64_t ticks = mpitime_call_close(&(struct mpitime_open_call){open->call, node});
        MPITIME_POKE(mpitime_polls.thread->polled, node->start + ticks);
        known->ticks += ticks;
        known->calls++;
        if (MPITIME_UNLIKELY(mpitime_polls.is_interrupted || !open->has_failed)) {
            mpitime_poll_abandon(open->requests, open->has_failed);
        } else if (MPITIME_UNLIKELY(known->calls == MPITIME_MOST_UNTOLD)) {
            mpitime_poll_tell(known);
        }
    }
    mpitime_polls_set(MPITIME_POLLS_IDLE);
}

/* After a poll that has failed the long way has been told. */
MPITIME_HOT void mpitime_polls_add(const struct mpitime_context *context,
                                   const struct mpitime_poll *poll)
{
    if (mpitime_polls.state != MPITIME_POLLS_IDLE || !context->marks || !mpitime_comm_is_serial) {
        return;
    }
    mpitime_polls_set(MPITIME_POLLS_BUSY);
    mpitime_polls.thread = context->thread;
    if (mpitime_polls.seen <= MPITIME_POLLS_AFTER) {
        mpitime_polls.seen++;
    } else {
        struct mpitime_known_poll known = {*poll,
                                           context->open.node,
                                           .needs_statuses = context->statuses &&
                                                             context->statuses != poll->status,
                                           .marks = *context->marks,
                                           .site = context->site,
                                           .has_operation = context->operations,
                                           .size = context->size};
        MPITIME_EACH_OPERATION (operation, context) {
            known.kind = mpitime_operation_is_collective(operation) ? operation->kind : known.kind;
        }
        mpitime_polls_learn(&known);
    }
    mpitime_polls_set(MPITIME_POLLS_IDLE);
}

/* The body of a poll's wrapper, of which `long_way` is the rest. `failed` is tested after the call.
 * NOLINTBEGIN(bugprone-macro-parentheses): the arguments come in their own */
#define MPITIME_POLL(name, described, failed, long_way, ...)                                       \
    const struct mpitime_poll poll = described;                                                    \
    if (!mpitime_poll_start(poll, &status)) {                                                      \
        return long_way(__VA_ARGS__, &caller, NULL);                                               \
    }                                                                                              \
    __attribute__((cleanup(mpitime_poll_leave))) struct mpitime_open_poll open = {                 \
        MPITIME_CALL_##name, poll.requests, false, false};                                         \
    int result = MPITIME_NEXT(name)(__VA_ARGS__);                                                  \
    if (MPITIME_LIKELY(result == MPI_SUCCESS && failed)) {                                         \
        open.has_failed = true;                                                                    \
        return MPI_SUCCESS;                                                                        \
    }                                                                                              \
    open.has_ended = true;                                                                         \
    const struct mpitime_poll_end end = mpitime_poll_resume(result);                               \
    return long_way(__VA_ARGS__, &caller, &end)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
