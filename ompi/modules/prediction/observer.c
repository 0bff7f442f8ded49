/* What an MPI call does to the virtual clock.
 *
 * The call ends, in virtual time, at the latest entry of those that it had to wait for, plus what
 * it really took once the last of its partners had really come. The real wait before that is
 * dropped, since it says nothing of a full run.
 */
#include "ompi/pmpi/observer.h"
#include "ompi/modules/prediction/operation.h"
#include "ompi/modules/prediction/ranks.h"
#include "opal/mca/timer/virtual/clock.h"
#include "opal/modules/prediction/module.h"
#include "opal/runtime/session.h"

enum {
    NOTABLE_SHARE = 50, /* waits matter when they are more than 1/50 of the time so far */
    SLACK_NS = 100000   /* by which a call may end late without being counted for it */
};

struct call {
    bool drives; /* this thread's calls move the clock */
    bool was_computing;
    bool has_completed; /* an operation */
    bool is_followed;   /* it has an operation whose partners send timestamps, or takes requests */
    struct mpitime_stamp entry;
    int64_t real_start, real_end; /* of MPI's part */
    struct mpitime_outcome outcome;
};

struct progress {
    bool is_announced; /* and not yet concluded */
    struct mpitime_stamp entry;
};

static void count(struct call *call, enum mpitime_unpredicted cause)
{
    call->outcome.unpredicted |= 1U << cause;
}

static void enter(struct mpitime_context *context, size_t slot)
{
    struct call *call = MPITIME_OWN(struct call, context, slot);
    *call = (struct call){.drives = mpitime_virtual_is_owner()};
    if (call->drives) {
        call->was_computing = mpitime_virtual_compute(false);
        mpitime_virtual_events()->mpi_calls++;
    } else {
        count(call, MPITIME_UNPREDICTED_THREADS);
    }
    call->entry.time = (int64_t)(mpitime_virtual_peek() - mpitime_predicted.epoch);
    call->entry.real = mpitime_shared_real_time();
    call->outcome.latest = call->entry;
}

static void before(struct mpitime_context *context, size_t slot)
{
    static const unsigned causes[] = {
        [MPITIME_FAMILY_UNMATCHED] = 1U << MPITIME_UNPREDICTED_UNMATCHED,
        [MPITIME_FAMILY_PARTITIONED] = 1U << MPITIME_UNPREDICTED_UNMATCHED,
        [MPITIME_FAMILY_OTHER_JOB] = 1U << MPITIME_UNPREDICTED_OUTSIDE,
        [MPITIME_FAMILY_ONE_SIDED] = 1U << MPITIME_UNPREDICTED_ONE_SIDED,
        [MPITIME_FAMILY_IO] = 1U << MPITIME_UNPREDICTED_IO};
    struct call *call = MPITIME_OWN(struct call, context, slot);
    call->outcome.unpredicted |= causes[context->family];
    call->is_followed = context->takes_requests;
    MPITIME_EACH_OPERATION (operation, context) {
        struct progress *progress = MPITIME_OWN(struct progress, operation, slot);
        if (!mpitime_predicted.are_connected || !operation->comm ||
            operation->comm->has_other_job) {
            if (!context->takes_requests) {
                count(call, MPITIME_UNPREDICTED_OUTSIDE);
            }
        } else if (operation->state == MPITIME_OPERATION_STARTING) {
            if (progress->is_announced) { /* its last round ended in an error */
                mpitime_operation_conclude(operation, &progress->entry, &call->outcome);
            }
            *progress = (struct progress){true, call->entry};
            call->is_followed = true;
            mpitime_operation_announce(operation, &call->entry);
        }
    }
    call->real_start = mpitime_shared_real_time();
}

static void after(struct mpitime_context *context, size_t slot)
{
    MPITIME_OWN(struct call, context, slot)->real_end = mpitime_shared_real_time();
}

static void conclude(const struct mpitime_context *context, struct call *call,
                     const struct mpitime_operation *operation, struct progress *progress)
{
    if (operation->state == MPITIME_OPERATION_WITHDRAWN) {
        mpitime_operation_announce(operation, NULL);
    } else if (operation->state >= MPITIME_OPERATION_DONE) {
        mpitime_operation_conclude(operation, &progress->entry, &call->outcome);
    } else if (operation->state == MPITIME_OPERATION_PENDING && context->has_returned &&
               context->result == MPI_SUCCESS) {
        /* Which requests come first goes by real time, so a choice among them is not predicted. */
        count(call, MPITIME_UNPREDICTED_POLL);
    }
    progress->is_announced = operation->state < MPITIME_OPERATION_DONE;
    call->has_completed |= !progress->is_announced;
}

/* In a full run it would have found nothing yet. Whether the program would then have spun or
 * computed can't be known; the call is taken for a wait. */
static void check_early_success(struct call *call)
{
    static int64_t waited;
    int64_t wait = call->outcome.latest.time - call->entry.time;
    if (wait <= SLACK_NS) {
        return;
    }
    count(call, MPITIME_UNPREDICTED_POLL);
    waited += wait;
    if (waited > call->outcome.latest.time / NOTABLE_SHARE) {
        mpitime_session_warn(
            "Tests or probes succeeded earlier than they would in a full run, and were taken "
            "for waits. If the program computes between its polls, the prediction is too long.");
    }
}

static void move_clock(struct call *call)
{
    const struct mpitime_stamp *latest = &call->outcome.latest;
    int64_t cost = call->real_end - MPITIME_MAX(call->real_start, latest->real);
    uint64_t end = mpitime_predicted.epoch + (uint64_t)(latest->time + MPITIME_MAX(cost, 0));
    if (mpitime_virtual_set(end) > end + SLACK_NS) { /* the clock was read during the real wait */
        count(call, MPITIME_UNPREDICTED_THREADS);
    }
}

static void leave(struct mpitime_context *context, size_t slot)
{
    struct call *call = MPITIME_OWN(struct call, context, slot);
    MPITIME_EACH_OPERATION (operation, context) {
        struct progress *progress = MPITIME_OWN(struct progress, operation, slot);
        if (progress->is_announced) {
            conclude(context, call, operation, progress);
        }
    }
    bool failed = call->is_followed && context->poll == MPITIME_POLL_FAILED;
    bool found = call->is_followed && context->poll == MPITIME_POLL_FOUND;
    if (failed) {
        count(call, MPITIME_UNPREDICTED_POLL);
    }
    if (call->drives) {
        /* A test that had nothing to wait for does not end a run of failed polls. */
        unsigned *failed_polls = &mpitime_virtual_events()->failed_polls;
        bool is_idle = found && !call->has_completed;
        *failed_polls = failed || is_idle ? MPITIME_MIN(*failed_polls, 2) + failed : 0;
        if (found) {
            check_early_success(call);
        }
        if (context->has_returned) {
            move_clock(call);
        }
        mpitime_virtual_compute(call->was_computing);
    }
    for (enum mpitime_unpredicted cause = 0; cause < MPITIME_UNPREDICTED_COUNT; cause++) {
        if (call->outcome.unpredicted >> cause & 1) {
            mpitime_predict_count(cause);
        }
    }
}

const struct mpitime_observer mpitime_prediction_observer = {
    .keeps_data = true, .enter = enter, .before = before, .after = after, .leave = leave};
