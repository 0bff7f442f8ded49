/* MPI_Init, MPI_Finalize and mpitime_report: when the ranks are collected, and who gets the result.
 */
#include "ompi/collect/collect.h"
#include "ompi/pmpi/bytes.h"
#include "ompi/pmpi/wrapper.h"
#include "opal/record/names.h"
#include "opal/record/session.h"
#include "opal/report/handover.h"
#include "opal/report/output.h"
#include "opal/util/clock.h"
#include "opal/util/warnings.h"

#define REPORT_NAME "mpitime_report"

static struct {
    char mpi[128];
    int rank;
    bool spawned;
    bool active;      /* between MPI_Init and our part of MPI_Finalize */
    bool in_finalize; /* by our wrapper, which will see it return */
    bool has_result;  /* on rank 0, while MPI tears down */
    struct mpitime_result result;
    uint64_t collection_start, collection_end;
} job;

static void describe(struct mpitime_result *result)
{
    mpitime_session_describe(result, !job.spawned);
    MPITIME_COPY_TEXT(result->job.mpi, job.mpi);
    result->job.secondary = job.spawned;
}

/* Collective, once all ranks are there. On rank 0 of `comm`, `result` becomes that of them all. */
static int collect(MPI_Comm comm, struct mpitime_result *result)
{
    struct mpitime_rank own;
    mpitime_result_start(result);
    mpitime_session_measure(own_rank(comm), result, &own);
    int status = mpitime_collect(comm, result, &own);
    if (own_rank(comm) == 0 && status == 0) {
        describe(result);
    } else if (own_rank(comm) == 0) {
        mpitime_say("no report: the ranks could not be collected: %s", strerror(status));
    }
    return status;
}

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
    mpitime_buffer_free(&failures);
    mpitime_handover_send(MPITIME_STAGE_COLLECTED, mpitime_clock_date(), result);
    if (job.in_finalize) {
        result->warnings.length = own_warnings;
    }
}

static void deliver(void)
{
    if (mpitime_handover_send(MPITIME_STAGE_FINAL, mpitime_clock_date(), &job.result) != 0) {
        mpitime_output_deliver(&job.result);
    }
    mpitime_result_free(&job.result);
    job.has_result = false;
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, last set first. Ours is the
 * first to be set, so this runs after the user's own callbacks and their MPI calls, while MPI still
 * works.
 */
static int collect_at_finalize(MPI_Comm self, int keyval, void *value, void *state)
{
    (void)self, (void)keyval, (void)value, (void)state;
    int saved = errno;
    if (!job.in_finalize) { /* called from Fortran, or by a tool in front of us */
        enter_finalize();
    }
    job.active = false;

    uint32_t waiting = mpitime_name_key(MPITIME_WAITING_NAME, MPITIME_KIND_RUNTIME, 0);
    mpitime_region_enter(waiting);
    int status = mpitime_collect_wait(MPI_COMM_WORLD, MPITIME_FINALIZE_NAME);
    mpitime_region_leave(waiting);

    job.collection_start = mpitime_clock_now();
    job.has_result = status == 0 && collect(MPI_COMM_WORLD, &job.result) == 0 && job.rank == 0;
    if (!job.has_result) {
        mpitime_result_free(&job.result);
    } else {
        save_before_teardown(&job.result);
        if (!job.in_finalize) {
            deliver();
        }
    }
    job.collection_end = mpitime_clock_now();
    errno = saved;
    return MPI_SUCCESS;
}

static void tell_supervisor(void)
{
    struct mpitime_result result;
    mpitime_result_start(&result);
    describe(&result);
    result.job.ranks = (int)members(MPI_COMM_WORLD);
    result.job.complete = false;
    mpitime_handover_send(MPITIME_STAGE_STARTED, mpitime_clock_date(), &result);
    mpitime_result_free(&result);
}

static int after_init(int result)
{
    if (result != MPI_SUCCESS || job.active) {
        return result;
    }
    int saved = errno;
    int keyval = MPI_KEYVAL_INVALID;
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, collect_at_finalize, &keyval, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
    PMPI_Comm_free_keyval(&keyval);
    PMPI_Comm_get_parent(&parent);
    job.spawned = parent != MPI_COMM_NULL;
    job.rank = own_rank(MPI_COMM_WORLD);
    job.active = true;
    mpitime_bytes_start();
    if (job.rank == 0) {
        tell_supervisor();
    }
    mpitime_session_mark_init();
    errno = saved;
    return result;
}

int mpitime_wrap_Init(int *argc, char ***argv)
{
    MPITIME_TIME_CALL(Init, (argc, argv));
    return after_init(result);
}

int mpitime_wrap_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    MPITIME_TIME_CALL(Init_thread, (argc, argv, required, provided));
    return after_init(result);
}

int mpitime_wrap_Finalize(void)
{
    if (!job.active || job.in_finalize) {
        return MPITIME_NEXT(Finalize)();
    }
    job.in_finalize = true;
    enter_finalize();
    int result = MPITIME_NEXT(Finalize)();
    int saved = errno;
    mpitime_region_leave(mpitime_bindings[MPITIME_CALL_Finalize].key);
    if (job.has_result) {
        mpitime_result_add_teardown(&job.result,
                                    mpitime_clock_seconds(job.collection_start, job.collection_end),
                                    mpitime_clock_seconds(job.collection_end, mpitime_clock_now()));
        deliver();
    }
    errno = saved;
    return result;
}

int mpitime_wrap_Pcontrol(int level, void *first, void *second, void *third, void *fourth,
                          void *fifth)
{
    if ((level == 0 || level == 1) && job.active && !job.in_finalize) {
        mpitime_recorder_pause(level == 0);
    }
    return MPITIME_NEXT(Pcontrol)(level, first, second, third, fourth, fifth);
}

static int write_report(struct mpitime_result *result, const char *output)
{
    struct mpitime_buffer failures = {0};
    int status = output ? mpitime_output_write_all(result, output, &failures) : 0;
    if (!output || status != 0) {
        mpitime_output_print(result, "full", &failures);
    }
    mpitime_buffer_free(&failures);
    return status;
}

static int report(MPI_Comm comm, const char *output)
{
    if (!job.active || comm == MPI_COMM_NULL || is_between_groups(comm)) {
        return EINVAL;
    }
    /* It counts as an MPI call, since its time is mostly waiting, and must not look like work. */
    int saved = errno;
    uint32_t key = mpitime_name_key(REPORT_NAME, MPITIME_KIND_MPI, 0);
    bool timed = mpitime_region_enter(key);
    int status = mpitime_collect_wait(comm, REPORT_NAME);
    if (status == 0) {
        struct mpitime_result result;
        status = collect(comm, &result);
        if (status == 0 && own_rank(comm) == 0) {
            status = write_report(&result, output);
        }
        mpitime_result_free(&result);
        PMPI_Bcast(&status, 1, MPI_INT, 0, comm);
    }
    mpitime_region_leave(timed ? key : 0);
    errno = saved;
    return status;
}

static void attach(mpitime_function *functions[MPITIME_CALL_COUNT], const char *mpi)
{
    MPITIME_COPY_TEXT(job.mpi, mpi);
    mpitime_wrappers_bind(functions);
}

const struct mpitime_bridge mpitime_bridge = {PACKAGE_VERSION, attach, mpitime_session_warn,
                                              (mpitime_function *)report};
