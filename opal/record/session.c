/* This process's part in a job. */
#include "opal/record/session.h"
#include "mpitime.h"
#include "opal/mca/base/parameter.h"
#include "opal/record/lane.h"
#include "opal/record/snapshot.h"
#include "opal/report/describe.h"
#include "opal/util/clock.h"
#include "opal/util/environment.h"
#include "opal/util/file.h"
#include "opal/util/warnings.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LONGEST_COMMAND = 1 << 16,
    COST_BATCHES = 8
};

/* On until the first annotation finds out otherwise, so that mpitime_set() can come before. */
int mpitime_on = 1;

/* Written under the recorder's lock, or before there are threads. */
static struct {
    enum mpitime_state state;
    pid_t process;
    uint64_t loaded;     /* by the reference clock, as are the next five */
    uint64_t start;      /* of the process, as early as we know of it */
    uint64_t ready;      /* when loading was over, and our first constructor ran */
    uint64_t init_start; /* 0 if it was not seen */
    uint64_t init_end;   /* 0 without MPI */
    uint64_t finalize_start;
    uint64_t init_end_ticks, finalize_start_ticks; /* by mpitime_recorder_now() */
    uint64_t date;                                 /* of `start` */
    bool annotated;
    char folder[PATH_MAX];
    struct mpitime_buffer command, warnings;
} session;

static void move_start(uint64_t date)
{
    if (date < session.date) {
        session.start -= session.date - date;
        session.date = date;
    }
}

void mpitime_session_arrive(uint64_t date)
{
    move_start(date);
    session.ready = MPITIME_MIN(session.ready, session.start + (date - session.date));
}

/* Priority 101 puts this before the program's own constructors even in a static link. */
__attribute__((constructor(101))) static void load(void)
{
    int saved = errno;
    session.process = getpid();
    session.start = session.ready = session.loaded = mpitime_clock_now();
    session.date = mpitime_clock_date();
    struct mpitime_start start = mpitime_environment_start();
    if (start.by_command) {
        move_start(start.date);
    }
    const char *folder = mpitime_environment(MPITIME_VARIABLE_FOLDER);
    if (folder) {
        MPITIME_COPY_TEXT(session.folder, folder);
    } else if (!getcwd(session.folder, sizeof session.folder)) {
        session.folder[0] = '\0';
    }
    errno = saved;
}

void mpitime_session_stop(void)
{
    MPITIME_POKE(mpitime_on, 0);
    MPITIME_POKE(mpitime_recorder.running, false);
    MPITIME_POKE(session.state, MPITIME_STATE_OFF);
    mpitime_lane_detach();
    mpitime_file_keep_stderr(false);
}

static void detach_child(void)
{
    mpitime_session_stop();
    mpitime_journal_detach();
}

static int start_recording(struct mpitime_error *error)
{
    int status = mpitime_parameters_check(error);
    if (status != 0) {
        return status;
    }
    const struct mpitime_component *timer = mpitime_component_select(
        &mpitime_timer_framework, mpitime_parameter_value(MPITIME_PARAMETER_TIMER), NULL, error);
    if (!timer) {
        return ENOTSUP;
    }
    if (pthread_atfork(NULL, NULL, detach_child) != 0) {
        return mpitime_fail(error, ENOMEM, "there is no memory for a fork handler");
    }
    return mpitime_recorder_start(mpitime_timer_of(timer),
                                  mpitime_parameter_value(MPITIME_PARAMETER_EXCLUDE), error);
}

static enum mpitime_state decide(void)
{
    mpitime_parameters_load(&session.warnings);
    if (!mpitime_parameters_enabled()) {
        /* When off we are silent, unless the user seems to have meant to turn us on. */
        MPITIME_EACH_STRING (warning, &session.warnings) {
            if (strstr(warning, MPITIME_PARAMETER_PREFIX "enable") &&
                mpitime_environment_placement().rank <= 0) {
                mpitime_say("warning: %s", warning);
            }
        }
        return MPITIME_STATE_OFF;
    }
    mpitime_file_keep_stderr(true);
    session.process = getpid(); /* it may have been forked since we were loaded */
    mpitime_file_read("/proc/self/cmdline", LONGEST_COMMAND, &session.command);
    mpitime_buffer_string(&session.command); /* ends the last word, if it was cut short */

    struct mpitime_error error;
    if (start_recording(&error) != 0) {
        mpitime_warn(&session.warnings, "Not timed: %s.", error.text);
        return MPITIME_STATE_FAILED;
    }
    return MPITIME_STATE_RECORDING;
}

enum mpitime_state mpitime_session_open(void)
{
    if (MPITIME_ACQUIRE(session.state) == MPITIME_STATE_UNDECIDED && mpitime_recorder_lock()) {
        if (session.state == MPITIME_STATE_UNDECIDED) {
            MPITIME_PUBLISH(session.state, decide());
            MPITIME_POKE(mpitime_on, session.state == MPITIME_STATE_RECORDING);
        }
        mpitime_recorder_unlock();
    }
    return MPITIME_ACQUIRE(session.state);
}

bool mpitime_session_annotate(void)
{
    if (!MPITIME_PEEK(session.annotated)) {
        MPITIME_POKE(session.annotated, true);
    }
    return mpitime_session_open() == MPITIME_STATE_RECORDING;
}

void mpitime_session_warn(const char *format, ...)
{
    struct mpitime_error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    if (mpitime_recorder_lock()) {
        mpitime_warn(&session.warnings, "%s", warning.text);
        mpitime_recorder_unlock();
    }
}

static void mark(uint64_t *moment, uint64_t *ticks)
{
    if (mpitime_recorder_lock()) {
        *moment = mpitime_clock_now();
        *ticks = mpitime_recorder.running ? mpitime_recorder_now() : 0;
        mpitime_recorder_unlock();
    }
}

void mpitime_session_mark_init_start(uint64_t date)
{
    if (date >= session.date) {
        session.init_start = session.start + (date - session.date);
    }
}

void mpitime_session_mark_init(void)
{
    struct mpitime_lane *lane = mpitime_lane_get();
    if (lane) {
        lane->called_init = true;
    }
    mark(&session.init_end, &session.init_end_ticks);
}

void mpitime_session_mark_finalize(void)
{
    mark(&session.finalize_start, &session.finalize_start_ticks);
}

static void divide_life(const struct mpitime_snapshot *snapshot, uint64_t now,
                        struct mpitime_rank *own)
{
    bool finalizing = session.finalize_start != 0;
    uint64_t end = finalizing ? session.finalize_start_ticks : snapshot->now;
    int64_t ticks = (int64_t)(end - session.init_end_ticks);
    double span = ticks > 0 ? (double)ticks / snapshot->rate : 0;
    const struct mpitime_pause *pause = &mpitime_recorder.pause;
    double whole =
        mpitime_clock_seconds(session.init_end, finalizing ? session.finalize_start : now);

    own->phases[MPITIME_PHASE_STARTUP] = mpitime_clock_seconds(session.start, session.init_end);
    own->phases[MPITIME_PHASE_MPI] = MPITIME_MIN(snapshot->mpi, span);
    own->phases[MPITIME_PHASE_COMPUTE] = span - own->phases[MPITIME_PHASE_MPI];
    own->phases[MPITIME_PHASE_PAUSED] =
        pause->paused || pause->total > 0 ? MPITIME_MAX(whole - span, 0) : 0;
    if (session.init_start) {
        own->own_code = mpitime_clock_seconds(session.ready, session.init_start);
        own->loading = session.start < session.ready
                           ? mpitime_clock_seconds(session.start, session.ready)
                           : MPITIME_UNMEASURED;
    }
    if (finalizing) {
        own->phases[MPITIME_PHASE_SHUTDOWN] = mpitime_clock_seconds(session.finalize_start, now);
    }
}

static void measure_regions(int rank, uint64_t now, struct mpitime_result *result,
                            struct mpitime_rank *own)
{
    const struct mpitime_timer *timer = mpitime_recorder.calibration.timer;
    struct mpitime_snapshot snapshot = {.rank = rank};
    if (mpitime_snapshot_take(&snapshot, &result->profile) != 0) {
        mpitime_profile_free(&result->profile);
        mpitime_warn(&result->warnings, "Not timed: there is no memory for the profile.");
        return;
    }
    mpitime_snapshot_warn(&snapshot, &result->warnings);
    MPITIME_COPY_TEXT(own->timer, timer->component.name);
    own->steps_back = snapshot.steps_back;
    own->clock_cost =
        2 * (double)snapshot.most_calls * mpitime_timer_cost(timer, COST_BATCHES) / 1e9;
    if (session.init_end) {
        divide_life(&snapshot, now, own);
    }
}

void mpitime_session_measure(int rank, struct mpitime_result *result, struct mpitime_rank *own)
{
    uint64_t now = mpitime_clock_now();
    mpitime_rank_start(own);
    own->rank = rank;
    gethostname(own->host, sizeof own->host - 1);
    own->wall = mpitime_clock_seconds(session.start, now);
    if (mpitime_recorder_lock()) {
        mpitime_warnings_merge(&result->warnings, &session.warnings);
        if (mpitime_recorder.running) {
            measure_regions(rank, now, result, own);
        }
        mpitime_recorder_unlock();
    }
}

void mpitime_session_describe(struct mpitime_result *result, bool owns_step)
{
    mpitime_describe_job(result, session.date, session.folder, owns_step);
    MPITIME_EACH_STRING (word, &session.command) {
        mpitime_strings_add(&result->command, word);
    }
}

bool mpitime_session_is_annotated(void)
{
    return MPITIME_PEEK(session.annotated);
}

bool mpitime_session_is_forked(void)
{
    return session.process != getpid();
}

double mpitime_wtime(void)
{
    return mpitime_clock_seconds(session.loaded, mpitime_clock_now());
}

void mpitime_session_suggest(const char *parameter, const char *value)
{
    if (mpitime_recorder_lock()) {
        int id = mpitime_parameter_find(parameter, "Open MPI", &session.warnings);
        if (id >= 0 && session.state == MPITIME_STATE_UNDECIDED) {
            mpitime_parameter_assign((enum mpitime_parameter_id)id, value, MPITIME_SOURCE_OPEN_MPI,
                                     "Open MPI's parameters");
        }
        mpitime_recorder_unlock();
    }
}

static int set_parameter(const char *parameter, const char *value)
{
    static const char origin[] = "mpitime_set";
    if (session.state != MPITIME_STATE_UNDECIDED) {
        return EBUSY;
    }
    int id = mpitime_parameter_find(parameter, origin, &session.warnings);
    if (id < 0) {
        return ENOENT;
    }
    struct mpitime_error error;
    struct mpitime_setting setting = {value, MPITIME_SOURCE_PROGRAM, origin};
    if (mpitime_parameter_check((enum mpitime_parameter_id)id, setting, &error) != 0) {
        mpitime_warn(&session.warnings, "Ignored: %s.", error.text);
        return EINVAL;
    }
    return mpitime_parameter_assign((enum mpitime_parameter_id)id, value, MPITIME_SOURCE_PROGRAM,
                                    origin);
}

int mpitime_set(const char *parameter, const char *value)
{
    if (!parameter || !value) {
        return EINVAL;
    }
    if (MPITIME_ACQUIRE(session.state) != MPITIME_STATE_UNDECIDED || !mpitime_recorder_lock()) {
        return EBUSY;
    }
    int status = set_parameter(parameter, value);
    mpitime_recorder_unlock();
    return status;
}
