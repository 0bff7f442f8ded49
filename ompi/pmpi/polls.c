/* Keeps the polls that are known, and tells the observers of their sums. */
#include "ompi/pmpi/polls.h"

enum {
    MOST_KNOWN = 256,
    MOST_REQUESTS = 16384 /* of all that are known */
};

struct mpitime_polls mpitime_polls;

static struct {
    struct mpitime_known_poll *at;
    struct mpitime_table index;
    struct mpitime_buffer requests;
    struct mpitime_operation *taken; /* of an interrupted one, since its handles may be reused */
} polls;

static uint32_t hash_of(const struct mpitime_poll *poll)
{
    return (uint32_t)((poll->handle + poll->whom + (uintptr_t)poll->frame) * MPITIME_HASH_FACTOR >>
                      32);
}

static size_t count_of(const struct mpitime_poll *poll)
{
    return poll->requests ? poll->whom : 0;
}

/* Null if it has none. */
static const MPI_Request *requests_of(const struct mpitime_known_poll *known)
{
    return known->poll.requests
               ? (const MPI_Request *)(const void *)polls.requests.data + known->first_request
               : NULL;
}

struct mpitime_known_poll *mpitime_polls_search(const struct mpitime_poll *poll)
{
    size_t count = count_of(poll);
    for (uint32_t probe = 0, number;
         (number = mpitime_table_next(&polls.index, hash_of(poll), &probe)) != MPITIME_NONE;) {
        struct mpitime_known_poll *known = &polls.at[number];
        if (mpitime_poll_is_alike(known, poll, mpitime_own_tree) &&
            count == count_of(&known->poll) &&
            (count <= 1 ||
             memcmp(poll->requests, requests_of(known), count * sizeof(MPI_Request)) == 0)) {
            mpitime_polls.latest = count <= 1 ? known : NULL;
            return known;
        }
    }
    return NULL;
}

void mpitime_poll_tell(struct mpitime_known_poll *known)
{
    static struct mpitime_operation operation = {.state = MPITIME_OPERATION_PENDING};
    static struct mpitime_context context = {.comm = MPI_COMM_NULL,
                                             .takes_requests = true,
                                             .has_returned = true,
                                             .poll = MPITIME_POLL_FAILED,
                                             .is_timed = true};
    operation.kind = known->kind;
    context.open = (struct mpitime_open_call){(enum mpitime_call)known->poll.call, known->node};
    context.thread = mpitime_polls.thread;
    context.operations = known->has_operation ? &operation : NULL;
    context.site = known->site;
    context.size = known->size;
    context.start = context.end = known->node->start;
    context.calls = known->calls;
    context.ticks = known->ticks;
    known->calls = known->ticks = 0;
    mpitime_quick_tell(&context);
}

static void tell_and_forget(void)
{
    for (uint32_t i = 0; i < polls.index.count; i++) {
        if (polls.at[i].calls > 0) {
            mpitime_poll_tell(&polls.at[i]);
        }
    }
    if (polls.index.count > 0) {
        memset(polls.index.slots, 0, polls.index.size * sizeof *polls.index.slots);
    }
    polls.index.count = 0;
    polls.requests.length = 0;
    mpitime_polls.latest = NULL;
    mpitime_polls.seen = 0;
}

static void interrupt(void)
{
    const struct mpitime_known_poll *current = mpitime_polls.current;
    if (!mpitime_polls.is_interrupted) {
        polls.taken = mpitime_requests_take((int)count_of(&current->poll), requests_of(current));
    }
    mpitime_polls.is_interrupted = true;
}

/* Puts its operations back under these handles. A probe has none. */
static void end_interruption(const MPI_Request *requests)
{
    if (requests) {
        mpitime_requests_put_back(polls.taken, requests);
    }
    polls.taken = NULL;
    mpitime_polls.is_interrupted = false;
}

void mpitime_polls_forget(void)
{
    enum mpitime_polls_state before = mpitime_polls.state;
    if (before != MPITIME_POLLS_BUSY) {
        mpitime_polls_set(MPITIME_POLLS_BUSY);
        if (before == MPITIME_POLLS_CALLING) {
            interrupt();
        }
        tell_and_forget();
        mpitime_polls_set(before);
    }
}

struct mpitime_poll_end mpitime_poll_resume(int result)
{
    mpitime_polls_set(MPITIME_POLLS_BUSY);
    struct mpitime_poll_end end = {mpitime_polls.current->node, requests_of(mpitime_polls.current),
                                   result};
    end_interruption(end.before);
    tell_and_forget();
    return end;
}

void mpitime_poll_abandon(const MPI_Request *requests, bool has_returned)
{
    interrupt();
    polls.taken = has_returned ? polls.taken : mpitime_requests_give_up(polls.taken);
    end_interruption(requests);
    mpitime_poll_tell(mpitime_polls.current);
    tell_and_forget();
}

static void learn(const struct mpitime_known_poll *known)
{
    const MPI_Request *requests = known->poll.requests;
    size_t count = count_of(&known->poll);
    size_t first = polls.requests.length / sizeof(MPI_Request);
    size_t room = MPITIME_MAX(count, 1) * sizeof(MPI_Status);
    if (polls.index.count == MOST_KNOWN || first + count > MOST_REQUESTS ||
        (known->needs_statuses && !mpitime_buffer_reserve(&mpitime_polls.statuses, room))) {
        return;
    }
    if (known->needs_statuses) {
        memset(mpitime_polls.statuses.data, 0, room);
    }
    if (requests) {
        mpitime_buffer_add(&polls.requests, requests, count * sizeof(MPI_Request));
    }
    struct mpitime_known_poll *all =
        polls.requests.error
            ? NULL
            : mpitime_table_add(&polls.index, hash_of(&known->poll), polls.at, sizeof *all);
    if (all) {
        polls.at = all;
        all[polls.index.count - 1] = *known;
        all[polls.index.count - 1].first_request = (uint32_t)first;
        mpitime_polls.latest = NULL;
    }
}

void mpitime_polls_learn(const struct mpitime_known_poll *known)
{
    int saved = errno;
    learn(known);
    errno = saved;
}
