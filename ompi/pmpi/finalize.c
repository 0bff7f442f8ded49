/* MPI_Finalize: the ranks are collected before MPI tears down, and the teardown is added after. */
#include "ompi/collect/collect.h"
#include "ompi/collect/roll_call.h"
#include "ompi/pmpi/bytes.h"
#include "ompi/pmpi/job.h"
#include "ompi/pmpi/wrapper.h"
#include "ompi/predict/link.h"
#include "ompi/startup/startup.h"
#include "ompi/trace/trace.h"
#include "opal/record/names.h"
#include "opal/record/session.h"
#include "opal/report/handover.h"
#include "opal/report/output.h"
#include "opal/util/clock.h"
#include "opal/util/warnings.h"

#include <stdlib.h>
#include <time.h>

enum {
    HEAD_START_NS = 200000000
};

static struct {
    bool has_result; /* on the rank that reports, while MPI tears down */
    int rank;
    struct mpitime_result result;
    uint64_t collection_start, collection_end;
} end;

static void enter_finalize(void)
{
    /* MPI_Finalize is a top-level row on every rank, whatever was open, so that the teardown can be
     * added to it afterwards. */
    uint32_t key = mpitime_bindings[MPITIME_CALL_Finalize].key;
    mpitime_recorder_pause(false);
    mpitime_region_leave_all(key);
    mpitime_session_mark_finalize();
    mpitime_region_enter(key);
}

/* If MPI_Finalize never returns, this is the result that stays. */
static void save_before_teardown(struct mpitime_result *result)
{
    size_t own_warnings = result->warnings.length;
    mpitime_warn(&result->warnings, "This result was saved before MPI_Finalize returned, so the "
                                    "teardown is not measured.");
    struct mpitime_buffer failures = {0}; /* the final attempt will tell of them */
    mpitime_output_save(result, &failures);
    if (mpitime_handover_send(MPITIME_STAGE_COLLECTED, mpitime_clock_date(), result) != 0) {
        mpitime_output_save_stand_ins(result, &failures, &failures);
    }
    mpitime_buffer_free(&failures);
    if (mpitime_job.in_finalize) {
        result->warnings.length = own_warnings;
    }
}

static void deliver(void)
{
    if (mpitime_handover_send(MPITIME_STAGE_FINAL, mpitime_clock_date(), &end.result) != 0) {
        mpitime_output_deliver(&end.result);
    }
    mpitime_result_free(&end.result);
    end.has_result = false;
}

static uint32_t step_key(const char *name)
{
    return mpitime_name_key(name, MPITIME_KIND_RUNTIME, 0);
}

/* Gives the ranks that will join the report: all, unless some are off. */
static int wait_for_ranks(MPI_Comm *comm)
{
    mpitime_region_enter(step_key(MPITIME_WAITING_NAME));
    mpitime_link_finish();
    *comm = MPI_COMM_WORLD;
    int status =
        mpitime_collect_wait_unless(*comm, MPITIME_FINALIZE_NAME, mpitime_roll_call_continue);
    if (status == ECANCELED) {
        status = mpitime_roll_call_gather(comm);
    }
    mpitime_region_leave(step_key(MPITIME_WAITING_NAME));
    return status;
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, last set first. Ours is the
 * first to be set, so this runs after the user's own callbacks, while MPI still works. */
static int collect_at_finalize(MPI_Comm self, int keyval, void *value, void *state)
{
    (void)self, (void)keyval, (void)value, (void)state;
    int saved = errno;
    if (!mpitime_job.in_finalize) { /* called by a tool in front of us */
        enter_finalize();
    }
    mpitime_job.active = false;
    end.rank = own_rank(MPI_COMM_WORLD);
    MPI_Comm comm = MPI_COMM_NULL;
    int status = wait_for_ranks(&comm);

    end.collection_start = mpitime_clock_now();
    bool collected = status == 0 && mpitime_job_collect(comm, MPI_COMM_WORLD, &end.result) == 0;
    end.has_result = collected && own_rank(comm) == 0;
    if (status == 0 && comm != MPI_COMM_WORLD) {
        PMPI_Comm_free(&comm);
    }
    if (!end.has_result) {
        mpitime_result_free(&end.result);
    } else {
        save_before_teardown(&end.result);
    }
    if (collected) {
        mpitime_session_mark_collected();
    }
    mpitime_trace_finish(end.has_result ? &end.result : NULL);
    if (end.has_result && !mpitime_job.in_finalize) {
        deliver();
    }
    end.collection_end = mpitime_clock_now();
    if (end.has_result) {
        mpitime_region_enter(step_key(MPITIME_TEARDOWN_NAME));
        mpitime_startup_watch();
    }
    errno = saved;
    return MPI_SUCCESS;
}

void mpitime_job_await_finalize(void)
{
    int keyval = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, collect_at_finalize, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    PMPI_Comm_free_keyval(&keyval);
}

static void add_teardown(void)
{
    mpitime_startup_unwatch();
    mpitime_region_leave(step_key(MPITIME_TEARDOWN_NAME));
    mpitime_result_add_teardown(&end.result,
                                mpitime_clock_seconds(end.collection_start, end.collection_end),
                                mpitime_clock_seconds(end.collection_end, mpitime_clock_now()));
    static struct mpitime_result own;
    mpitime_result_start(&own);
    mpitime_session_measure(end.rank, &own, &(struct mpitime_rank){0});
    mpitime_result_add_teardown_steps(&end.result, &own.profile);
    mpitime_result_free(&own);
}

/* When a rank exits with a failure, mpirun drops whatever the others print from then on. */
static void let_the_report_out(int status, void *unused)
{
    (void)unused;
    if (status != 0 && !mpitime_session_is_forked()) {
        nanosleep(&(struct timespec){0, HEAD_START_NS}, NULL);
    }
}

int mpitime_wrap_Finalize(void)
{
    if (!mpitime_job.active || mpitime_job.in_finalize) {
        return MPITIME_NEXT(Finalize)();
    }
    mpitime_job.in_finalize = true;
    enter_finalize();
    int result = MPITIME_NEXT(Finalize)();
    int saved = errno;
    if (end.has_result) {
        add_teardown();
        deliver();
    } else {
        on_exit(let_the_report_out, NULL);
    }
    mpitime_region_leave(mpitime_bindings[MPITIME_CALL_Finalize].key);
    mpitime_session_close_journal();
    errno = saved;
    return result;
}
