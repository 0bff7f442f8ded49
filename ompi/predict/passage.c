/* What an MPI call does to the virtual clock. */
#include "ompi/predict/passage.h"
#include "ompi/pmpi/bytes.h"
#include "ompi/predict/link.h"
#include "opal/predict/clock.h"
#include "opal/predict/predict.h"
#include "opal/record/session.h"

#include <stdlib.h>

enum {
    TELLING_SHARE = 50, /* this part of the time so far */
    SLACK_NS = 100000   /* by which a call may end late without being counted for it */
};

static __thread bool shielded;

void mpitime_passage_enter(struct mpitime_passage *passage)
{
    *passage = (struct mpitime_passage){.active = mpitime_link.active && !shielded};
    if (!passage->active) {
        return;
    }
    passage->drives = mpitime_virtual_is_driver();
    if (passage->drives) {
        passage->was_computing = mpitime_virtual_compute(false);
        mpitime_virtual_events()->mpi_calls++;
    } else {
        mpitime_passage_count(passage, MPITIME_UNPREDICTED_THREADS);
    }
    passage->entry.time = (int64_t)(mpitime_virtual_peek() - mpitime_link.epoch);
    passage->entry.real = mpitime_link_real_time();
    passage->outcome.latest = passage->entry;
}

void mpitime_passage_count(struct mpitime_passage *passage, enum mpitime_unpredicted cause)
{
    passage->outcome.unpredicted |= 1U << cause;
    if (cause == MPITIME_UNPREDICTED_IO && passage->active) {
        shielded = passage->shields = true;
    }
}

void mpitime_passage_add(struct mpitime_passage *passage, enum mpitime_operation_kind kind,
                         MPI_Comm comm, int peer, int tag, enum mpitime_bond bond)
{
    if (!passage->active || peer == MPI_PROC_NULL) {
        return;
    }
    int saved = errno;
    struct mpitime_circle *circle = mpitime_circle_hold(comm);
    errno = saved;
    if (!circle) {
        mpitime_passage_count(passage, MPITIME_UNPREDICTED_OUTSIDE);
        return;
    }
    passage->operations[passage->count++] = (struct mpitime_operation){
        .kind = kind, .circle = circle, .peer = peer, .tag = tag, .bond = bond};
}

void mpitime_passage_begin(struct mpitime_passage *passage, bool persistent)
{
    int saved = errno;
    for (int i = 0; i < passage->count; i++) {
        passage->operations[i].persistent = persistent;
        if (!persistent) {
            mpitime_operation_start(&passage->operations[i], passage->entry);
        }
    }
    passage->real_start = mpitime_link_real_time();
    errno = saved;
}

/* A message that was cut short has been received all the same. */
static bool took_effect(int result)
{
    int class = MPI_SUCCESS;
    if (result != MPI_SUCCESS) {
        PMPI_Error_class(result, &class);
    }
    return class == MPI_SUCCESS || class == MPI_ERR_TRUNCATE;
}

bool mpitime_passage_end(struct mpitime_passage *passage, int result)
{
    passage->real_end = mpitime_link_real_time();
    passage->returned = true;
    return passage->count > 0 && took_effect(result);
}

void mpitime_passage_bind(struct mpitime_passage *passage, int partner, enum mpitime_bond bond)
{
    struct mpitime_operation *operation = &passage->operations[0];
    operation->bond = bond;
    operation->first = MPITIME_MAX(partner, 0);
    operation->end = partner == MPITIME_EVERY_RANK    ? INT32_MAX
                     : partner == MPITIME_LOWER_RANKS ? operation->circle->own_rank
                                                      : partner + 1;
}

void mpitime_passage_bind_blocks(struct mpitime_passage *passage, const int *counts,
                                 MPI_Datatype type, const MPI_Datatype *types)
{
    struct mpitime_operation *operation = &passage->operations[0];
    const struct mpitime_ranks *partners = mpitime_operation_partners(operation);
    bool *nothing = calloc((size_t)partners->count + 1, sizeof *nothing);
    for (int i = 0; nothing && i < partners->count; i++) {
        nothing[i] =
            partners->at[i] == MPI_PROC_NULL || block(counts[i], types ? types[i] : type) == 0;
    }
    operation->gives_nothing = nothing;
    mpitime_passage_bind(passage, MPITIME_EVERY_RANK,
                         nothing ? MPITIME_BOND_DATA : MPITIME_BOND_LIKELY);
}

void mpitime_passage_bind_if_large(struct mpitime_passage *passage, int partner, uint64_t bytes)
{
    const struct mpitime_operation *operation = &passage->operations[0];
    const struct mpitime_ranks *peers = &operation->circle->peers;
    int rank = partner >= 0 && partner < peers->count ? peers->at[partner] : MPI_PROC_NULL;
    if (rank == MPI_PROC_NULL ? bytes > MPITIME_LARGEST_EAGER
                              : bytes >= mpitime_link.waiting_sizes[rank]) {
        mpitime_passage_bind(passage, partner, MPITIME_BOND_LIKELY);
    }
}

void mpitime_passage_name(const struct mpitime_passage *passage, MPI_Comm made)
{
    const struct mpitime_operation *making = &passage->operations[0];
    struct mpitime_circle *circle = mpitime_circle_hold(made);
    if (circle) {
        circle->id = mpitime_hash_mix(mpitime_hash_mix(circle->id, (uint64_t)making->tag),
                                      making->circle->id);
    }
    mpitime_circle_release(circle);
}

void mpitime_passage_fail_poll(struct mpitime_passage *passage)
{
    mpitime_passage_count(passage, MPITIME_UNPREDICTED_POLL);
    passage->poll = MPITIME_POLL_FAILED;
    for (; passage->count > 0; passage->count--) {
        mpitime_operation_clear(&passage->operations[passage->count - 1]);
    }
}

void mpitime_passage_complete(struct mpitime_passage *passage, const MPI_Status *status)
{
    int saved = errno;
    for (int i = passage->count; i-- > 0;) {
        if (passage->operations[i].peer == MPI_ANY_SOURCE) {
            mpitime_passage_count(passage, MPITIME_UNPREDICTED_WILDCARD);
        }
        mpitime_operation_complete(&passage->operations[i], status, &passage->outcome);
    }
    errno = saved;
}

/* In a full run it would have found nothing yet. Whether the program would then have spun or
 * computed can't be known; the call is taken for a wait. */
static void note_early_success(struct mpitime_passage *passage)
{
    static int64_t waited;
    int64_t wait = passage->outcome.latest.time - passage->entry.time;
    if (!passage->found || wait <= SLACK_NS) {
        return;
    }
    mpitime_passage_count(passage, MPITIME_UNPREDICTED_POLL);
    waited += wait;
    if (waited > passage->outcome.latest.time / TELLING_SHARE) {
        mpitime_session_warn(
            "Tests or probes succeeded earlier than they would in a full run, and were taken "
            "for waits. If the program computes between its polls, the prediction is too long.");
    }
}

static void move_clock(struct mpitime_passage *passage)
{
    const struct mpitime_stamp *latest = &passage->outcome.latest;
    int64_t cost = passage->real_end - MPITIME_MAX(passage->real_start, latest->real);
    uint64_t end = mpitime_link.epoch + (uint64_t)(latest->time + MPITIME_MAX(cost, 0));
    if (mpitime_virtual_set(end) > end + SLACK_NS) { /* the clock was read during the real wait */
        mpitime_passage_count(passage, MPITIME_UNPREDICTED_THREADS);
    }
}

void mpitime_passage_leave(struct mpitime_passage *passage)
{
    if (!passage->active) {
        return;
    }
    int saved = errno;
    for (int i = 0; i < passage->count; i++) {
        if (passage->operations[i].started) { /* the call has failed */
            mpitime_operation_withdraw(&passage->operations[i]);
        }
        mpitime_operation_clear(&passage->operations[i]);
    }
    if (passage->drives) {
        unsigned *failed_polls = &mpitime_virtual_events()->failed_polls;
        *failed_polls =
            passage->poll == MPITIME_POLL_NONE
                ? 0
                : MPITIME_MIN(*failed_polls, 2) + (passage->poll == MPITIME_POLL_FAILED);
        if (passage->returned) {
            note_early_success(passage);
            move_clock(passage);
        }
        mpitime_virtual_compute(passage->was_computing);
    }
    for (enum mpitime_unpredicted cause = 0; cause < MPITIME_UNPREDICTED_COUNT; cause++) {
        if (passage->outcome.unpredicted >> cause & 1) {
            mpitime_predict_count(cause);
        }
    }
    shielded = shielded && !passage->shields;
    errno = saved;
}
