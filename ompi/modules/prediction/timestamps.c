/* Sends timestamps, and keeps those that have come until they are asked for. */
#include "ompi/modules/prediction/timestamps.h"
#include "ompi/modules/prediction/queues.h"
#include "ompi/modules/prediction/ranks.h"
#include "opal/modules/prediction/sites.h"
#include "opal/runtime/session.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_TIMEOUT_NS = 1000000000,
    MISSES = 2 /* one probe may only fetch the message, and the next one find it */
};

struct message {
    enum {
        STAMP,
        WITHDRAWAL,
        SAMPLES
    } kind;
    uint64_t channel;
    union {
        struct mpitime_stamp stamp;
        struct mpitime_site_update update;
    };
};

struct outgoing {
    struct mpitime_item item;
    MPI_Request request;
    struct message message;
};

/* A channel holds either timestamps or skips: one for each timestamp that is to be dropped when it
 * comes.
 */
struct kept {
    struct mpitime_item item;
    bool is_skip;
    struct mpitime_stamp stamp;
};

/* The lock is never held in a call of MPI, whose progress may run the program's callbacks. */
static struct {
    pthread_mutex_t lock;
    struct mpitime_map kept;
    struct mpitime_map outgoing; /* all under key 0 */
    uint64_t received;
    unsigned losses;
} stamps = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct outgoing *oldest_outgoing(void)
{
    pthread_mutex_lock(&stamps.lock);
    struct outgoing *oldest = mpitime_queues_pop(&stamps.outgoing, 0);
    pthread_mutex_unlock(&stamps.lock);
    return oldest;
}

/* Frees it, or queues it. Returns whether it had gone. Without memory for the queue it leaks, since
 * MPI still reads it. */
static bool release(struct outgoing *outgoing)
{
    int gone = 0;
    PMPI_Test(&outgoing->request, &gone, MPI_STATUS_IGNORE);
    if (gone) {
        free(outgoing);
        return true;
    }
    pthread_mutex_lock(&stamps.lock);
    mpitime_queues_push(&stamps.outgoing, 0, &outgoing->item);
    pthread_mutex_unlock(&stamps.lock);
    return false;
}

static void post(int rank, struct message message)
{
    struct outgoing *outgoing = malloc(sizeof *outgoing);
    if (!outgoing) {
        return;
    }
    outgoing->message = message;
    if (PMPI_Isend(&outgoing->message, sizeof message, MPI_BYTE, rank, MPITIME_TAG_STAMP,
                   mpitime_predicted.comm, &outgoing->request) != MPI_SUCCESS) {
        free(outgoing);
        return;
    }
    __atomic_fetch_add(&mpitime_predicted.stamps_sent[rank], 1, __ATOMIC_RELAXED);
    release(outgoing);
    while ((outgoing = oldest_outgoing()) && release(outgoing)) {
    }
}

void mpitime_stamp_send(int rank, uint64_t channel, const struct mpitime_stamp *stamp)
{
    post(rank, (struct message){stamp ? STAMP : WITHDRAWAL, channel,
                                .stamp = stamp ? *stamp : (struct mpitime_stamp){0}});
}

void mpitime_stamps_share_samples(void)
{
    struct mpitime_buffer update = {0};
    mpitime_sites_take_updates(&update);
    struct message message = {.kind = SAMPLES};
    for (size_t at = 0; at < update.length; at += sizeof message.update) {
        memcpy(&message.update, update.data + at, sizeof message.update);
        for (int rank = 0; rank < mpitime_predicted.size; rank++) {
            if (rank != mpitime_predicted.rank) {
                post(rank, message);
            }
        }
    }
    mpitime_buffer_free(&update);
}

/* Adds a timestamp or a skip, unless one of the other kind is there to cancel it. Then it returns
 * true, and `stamp` gets that one's. */
static bool balance(uint64_t channel, bool is_skip, struct mpitime_stamp *stamp)
{
    pthread_mutex_lock(&stamps.lock);
    struct kept *kept = mpitime_queues_front(&stamps.kept, channel);
    bool cancels = kept && kept->is_skip != is_skip;
    if (cancels) {
        *stamp = kept->stamp;
        free(mpitime_queues_pop(&stamps.kept, channel));
    } else if ((kept = malloc(sizeof *kept))) {
        *kept = (struct kept){.is_skip = is_skip, .stamp = *stamp};
        if (!mpitime_queues_push(&stamps.kept, channel, &kept->item)) {
            free(kept);
        }
    }
    pthread_mutex_unlock(&stamps.lock);
    return cancels;
}

/* Returns whether there was a message. */
static bool receive(void)
{
    int found = 0;
    MPI_Message matched = MPI_MESSAGE_NULL;
    struct message message = {0};
    PMPI_Improbe(MPI_ANY_SOURCE, MPITIME_TAG_STAMP, mpitime_predicted.comm, &found, &matched,
                 MPI_STATUS_IGNORE);
    if (!found) {
        return false;
    }
    __atomic_fetch_add(&stamps.received, 1, __ATOMIC_RELAXED);
    if (PMPI_Mrecv(&message, sizeof message, MPI_BYTE, &matched, MPI_STATUS_IGNORE) !=
        MPI_SUCCESS) {
        return true;
    }
    if (message.kind == SAMPLES) {
        mpitime_sites_apply_update(&message.update);
    } else {
        balance(message.channel, message.kind == WITHDRAWAL, &message.stamp);
    }
    return true;
}

static bool peek(uint64_t channel, struct mpitime_stamp *stamp)
{
    pthread_mutex_lock(&stamps.lock);
    const struct kept *kept = mpitime_queues_front(&stamps.kept, channel);
    bool found = kept && !kept->is_skip;
    if (found) {
        *stamp = kept->stamp;
    }
    pthread_mutex_unlock(&stamps.lock);
    return found;
}

/* Each loss halves the time limit, so a whole run loses at most twice the first. */
static int64_t time_limit(void)
{
    return (int64_t)FIRST_TIMEOUT_NS >> MPITIME_MIN(MPITIME_PEEK(stamps.losses), 63);
}

static void count_loss(void)
{
    if (__atomic_fetch_add(&stamps.losses, 1, __ATOMIC_RELAXED) == 0) {
        mpitime_session_warn(
            "Some messages or collectives came without their sender's virtual time, so waits may "
            "be predicted too short. A rank may have made a call that mpitime does not see, such "
            "as one of PMPI_* or of MPI 4.");
    }
}

bool mpitime_stamp_take(uint64_t channel, unsigned look, struct mpitime_stamp *stamp)
{
    bool patient = look & MPITIME_LOOK_PATIENTLY;
    int64_t deadline = 0;
    bool found = false;
    *stamp = (struct mpitime_stamp){0};
    for (int misses = 0; !(found = peek(channel, stamp));) {
        if (receive() || ++misses < MISSES) {
            continue;
        }
        int64_t now = mpitime_shared_real_time();
        deadline = misses == MISSES ? now + (patient ? time_limit() : 0) : deadline;
        if (now >= deadline) {
            break;
        }
    }
    found = look & MPITIME_LOOK_AND_LEAVE ? found : balance(channel, true, stamp);
    if (patient && !found) {
        count_loss();
    }
    return found;
}

void mpitime_stamps_finish(void)
{
    uint64_t due = 0;
    PMPI_Reduce_scatter_block(mpitime_predicted.stamps_sent, &due, 1, MPI_UINT64_T, MPI_SUM,
                              mpitime_predicted.comm);
    while (MPITIME_PEEK(stamps.received) < due) {
        receive();
    }
    for (struct outgoing *outgoing; (outgoing = oldest_outgoing()); free(outgoing)) {
        PMPI_Wait(&outgoing->request, MPI_STATUS_IGNORE);
    }
}
