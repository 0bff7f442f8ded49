/* Samples the call stacks of the program's threads, while they are outside MPI. */
#include "opal/modules/functions/module.h"
#include "opal/interpose/hooks.h"
#include "opal/mca/base/parameter.h"
#include "opal/modules/functions/objects.h"
#include "opal/modules/functions/signals.h"
#include "opal/modules/functions/threads.h"
#include "opal/record/region.h"
#include "opal/record/serial.h"
#include "opal/runtime/session.h"
#include "opal/runtime/threads.h"
#include "opal/util/task.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TAKEN_WARNING                                                                              \
    "The sampling ended when the program set a handler for SIGURG, so the functions cover only "   \
    "the time before that."

/* If the samples account for less than this share of the CPU time, the report says so. The kernel
 * splits that time into user and system by its ticks, so it is too rough below some seconds. */
static const double least_coverage = 0.8, least_cpu_seconds = 0.5;

/* A signal can take so many seconds to arrive. */
static const double longest_delivery = 100e-6;

enum {
    MOST_RECENT = 1024,

    /* By default, a thread's samples get rarer once there are enough, since each costs up to 40 us.
     */
    ENOUGH_PERIODS = 2000,
    LATER_STRIDE = 4
};

static struct {
    struct {
        uint64_t ticks;
        uint16_t frame, periods;
    } at[MOST_RECENT];
    uint64_t count;
} recent;

static struct {
    bool is_prepared, has_store, is_running, slows_down;
    const struct mpitime_sampler *sampler;
    uint64_t period_ns;
    struct mpitime_buffer earlier_threads; /* their ids */
    double cpu_at_start;
    uint64_t periods; /* of all samples, also those in MPI */
    uint64_t unwalked_periods;
} sampling;

static void note_recent(uint64_t now, uint16_t frame, unsigned periods)
{
    mpitime_store_note_latest(now, frame);
    recent.at[recent.count % MOST_RECENT].ticks = now;
    recent.at[recent.count % MOST_RECENT].frame = frame;
    recent.at[recent.count % MOST_RECENT].periods = (uint16_t)MPITIME_MIN(periods, UINT16_MAX);
    MPITIME_PUBLISH(recent.count, recent.count + 1);
}

struct mpitime_picked mpitime_sampling_pick(uint64_t from, uint64_t to)
{
    uint64_t newest = MPITIME_ACQUIRE(recent.count);
    struct mpitime_picked picked = {0};
    for (uint64_t age = 1; age <= MPITIME_MIN(newest, MOST_RECENT - 1); age++) {
        uint64_t ticks = recent.at[(newest - age) % MOST_RECENT].ticks;
        unsigned periods = picked.periods + recent.at[(newest - age) % MOST_RECENT].periods;
        if (ticks < from) {
            break;
        }
        if (ticks <= to) {
            if (mpitime_hash_word(ticks ^ to) % periods >= picked.periods) {
                picked.frame = recent.at[(newest - age) % MOST_RECENT].frame;
            }
            picked.periods = (uint16_t)MPITIME_MIN(periods, UINT16_MAX);
            picked.samples++;
        }
    }
    return picked;
}

static void take_sample(struct mpitime_sampled_thread *thread, ucontext_t *context,
                        unsigned periods)
{
    const struct mpitime_journal_header *journal = mpitime_journal_header();
    const struct mpitime_thread_tree *tree = mpitime_own_tree;
    enum mpitime_kind kind = mpitime_innermost_kind(tree);
    uint32_t region = tree->base ? tree->stored.current : 0;
    if (kind == MPITIME_KIND_LOCK) {
        region = mpitime_thread_node(tree, region)->parent;
        kind = mpitime_key_kind(mpitime_thread_node(tree, region)->key);
    }
    uint64_t now = mpitime_recorder_read();
    const uint64_t in_a_row = 100; /* polls, after which the thread is taken to do nothing else */
    bool is_polling =
        tree->polls >= in_a_row && (double)(now - tree->polled) < longest_delivery * journal->rate;
    bool is_kept = true;
    if (kind == MPITIME_KIND_USER && !is_polling && !MPITIME_PEEK(journal->pause.paused)) {
        bool may_walk =
            mpitime_stack_fits_walk(&context->uc_stack) && mpitime_signals_catch_faults(context);
        __atomic_fetch_add(&sampling.unwalked_periods, may_walk ? 0 : periods, __ATOMIC_RELAXED);
        mpitime_unwind(thread->walk, context, may_walk);
        if (tree->coarse.is_reading) { /* the kernel's code, but our cost and not the program's */
            thread->walk->stack.frames[0].address = (char *)mpitime_coarse_open;
            thread->walk->stack.frames[0].function = (uintptr_t)mpitime_coarse_open;
        }
        unsigned flags = tree->stored.called_init ? MPITIME_SAMPLE_MAIN : 0;
        flags |= mpitime_thread_runs_alone() ? MPITIME_SAMPLE_ALONE : 0;
        uint16_t frame = mpitime_store_add(region, flags, &thread->walk->stack, periods);
        is_kept = frame != 0;
        if (is_kept && tree->stored.called_init) {
            note_recent(now, frame, periods);
        }
    } else if (tree->stored.called_init && !MPITIME_PEEK(journal->pause.paused)) {
        mpitime_store_add_mpi(periods);
    }
    __atomic_fetch_add(&sampling.periods, is_kept ? periods : 0, __ATOMIC_RELAXED);
}

/* If samples took longer than their period, the thread would never get back to its own work. */
static void drop_pending_sample(void)
{
    uint64_t set = 1U << (MPITIME_SAMPLE_SIGNAL - 1);
    syscall(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set);
}

static void count_periods(struct mpitime_sampled_thread *thread, unsigned periods)
{
    bool had_enough = thread->periods >= ENOUGH_PERIODS;
    thread->periods += periods;
    if (sampling.slows_down && !had_enough && thread->periods >= ENOUGH_PERIODS) {
        mpitime_store_note_stride(LATER_STRIDE);
        mpitime_sampled_thread_slow_down(thread, LATER_STRIDE);
    }
}

static void on_sample(int number, siginfo_t *signal, void *interrupted)
{
    (void)number;
    int saved = errno;
    ucontext_t *context = interrupted;
    struct mpitime_sampled_thread *thread = mpitime_sampled_thread();
    unsigned periods = thread ? sampling.sampler->periods(signal) * thread->stride : 0;
    if (periods > 0 && MPITIME_PEEK(mpitime_journal_header()->life.init_end) &&
        MPITIME_PEEK(mpitime_recorder.running)) {
        take_sample(thread, context, periods);
        count_periods(thread, periods);
        drop_pending_sample();
    }
    if (thread && context->uc_stack.ss_size == 0) {
        context->uc_stack = thread->stack; /* the kernel installs it as the handler returns */
    }
    errno = saved;
}

void mpitime_sampling_prepare(void)
{
    if (sampling.is_prepared) { /* by MPI_Session_init, whose threads are there now */
        return;
    }
    sampling.is_prepared = mpitime_recorder.running && mpitime_detail_is_full();
    if (sampling.is_prepared) {
        mpitime_thread_starts_watch();
        mpitime_hooks_update();
    }
    DIR *tasks = sampling.is_prepared ? opendir("/proc/self/task") : NULL;
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id > 0 && id != mpitime_thread_id()) {
            mpitime_buffer_add(&sampling.earlier_threads, &id, sizeof id);
        }
    }
    if (tasks) {
        closedir(tasks);
    }
}

static double cpu_seconds(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    double system = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6;
    return (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6 +
           (sampling.sampler->sees_kernel ? system : 0);
}

/* The store comes first, since call sites use it even where there is no sampler. */
static int start_sampling(struct mpitime_error *error)
{
    sampling.period_ns = (uint64_t)(1e9 / mpitime_parameter_number(MPITIME_PARAMETER_SAMPLE_RATE));
    sampling.slows_down =
        mpitime_parameter_setting(MPITIME_PARAMETER_SAMPLE_RATE).source == MPITIME_SOURCE_DEFAULT;
    if (!MPITIME_HAS_FIND_OBJECT) {
        mpitime_code_objects_list();
    }
    if (!mpitime_recorder_lock()) {
        return mpitime_fail(error, EAGAIN, "the recorder is busy");
    }
    int status = mpitime_store_start(sampling.period_ns, error);
    mpitime_recorder_unlock();
    sampling.has_store = status == 0;
    if (status != 0) {
        return status;
    }
#if !defined(__x86_64__) && !defined(__aarch64__)
    return mpitime_fail(error, ENOTSUP, "that needs an x86-64 or aarch64 processor");
#endif
    /* These put signals off, or check what a handler does. They would report races in ours. */
    if (mpitime_first_definition("__tsan_init") || mpitime_first_definition("__msan_init")) {
        return mpitime_fail(error, ENOTSUP, "the program has ThreadSanitizer or MemorySanitizer");
    }
    sampling.sampler = (const struct mpitime_sampler *)mpitime_component_select(
        &mpitime_sampler_framework, mpitime_parameter_value(MPITIME_PARAMETER_SAMPLER), NULL,
        error);
    if (!sampling.sampler) {
        return ENOTSUP;
    }
    if (mpitime_sampled_threads_start(sampling.sampler, sampling.period_ns) != 0) {
        return mpitime_fail(error, EAGAIN, "there is no key left for the threads' data");
    }
    return mpitime_signals_start(on_sample, error);
}

static void mpi_start(void)
{
    struct mpitime_error error;
    if (!sampling.is_prepared) {
        return;
    }
    if (start_sampling(&error) != 0) {
        mpitime_session_warn("Functions are not measured: %s.", error.text);
    } else {
        mpitime_coarse_allow();
        mpitime_unwind_start();
        mpitime_hooks_update();
        mpitime_store_name_sampler(sampling.sampler->component.name);
        sampling.cpu_at_start = cpu_seconds();
        MPITIME_PUBLISH(sampling.is_running, true);
        const pid_t *ids = (const void *)sampling.earlier_threads.data;
        for (size_t i = 0; i < sampling.earlier_threads.length / sizeof *ids; i++) {
            if (syscall(SYS_tgkill, getpid(), ids[i], 0) == 0) {
                mpitime_sampled_thread_add(ids[i]);
            }
        }
        mpitime_sampled_thread_add(mpitime_thread_id());
    }
    mpitime_buffer_free(&sampling.earlier_threads);
}

struct mpitime_samples *mpitime_sampling_copy(mpitime_view *journal)
{
    *journal = mpitime_journal_header();
    return sampling.has_store && mpitime_recorder.running ? mpitime_store_copy() : NULL;
}

static char of_program, of_mpi; /* what a new thread is, by their addresses */

/* A thread that is started within an MPI call is MPI's own. */
static void *thread_create(void *function)
{
    (void)function;
    if (!sampling.is_prepared || mpitime_session_is_forked()) {
        return NULL;
    }
    return mpitime_innermost_kind(mpitime_own_tree) != MPITIME_KIND_USER ? &of_mpi
           : MPITIME_ACQUIRE(sampling.is_running)                        ? &of_program
                                                                         : NULL;
}

/* The kernel gives a process's signal to its main thread, unless that blocks it, as it does while
 * it takes a sample. The program's handler would then run on one of MPI's threads, where a call of
 * MPI_Finalize hangs. So those block the signal too, and it waits for the sample's end. */
static void leave_signals_to_program(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGTERM, SIGXCPU};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < MPITIME_COUNT(numbers); i++) {
        sigaddset(&set, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static void thread_start(void *owner, bool has_started)
{
    int saved = errno;
    if (owner == &of_program && has_started) {
        mpitime_sampled_thread_add(mpitime_thread_id());
    } else if (owner == &of_mpi && has_started) {
        leave_signals_to_program();
    }
    errno = saved;
}

static void mpi_stop(void)
{
    if (!__atomic_exchange_n(&sampling.is_running, false, __ATOMIC_RELAXED)) {
        return;
    }
    mpitime_signals_stop();
    double cpu = cpu_seconds() - sampling.cpu_at_start;
    double period = (double)sampling.period_ns / 1e9;
    if (mpitime_signals_were_taken()) {
        mpitime_session_warn(TAKEN_WARNING);
    } else if (cpu > MPITIME_MAX(least_cpu_seconds, 20 * period) &&
               (double)MPITIME_PEEK(sampling.periods) * period < least_coverage * cpu) {
        mpitime_session_warn(
            "The functions leave out over a fifth of a rank's CPU time. A thread is "
            "not sampled if it blocks signals, has a tiny alternate stack, lives for "
            "less than a sample's period, or is MPI's own.");
    } else {
        mpitime_store_mark_complete();
    }
    if (mpitime_unwind_obstacle()) {
        mpitime_session_warn("Callers of functions are not recorded, since %s.",
                             mpitime_unwind_obstacle());
    } else if (MPITIME_PEEK(sampling.unwalked_periods) > 20 + MPITIME_PEEK(sampling.periods) / 10) {
        mpitime_session_warn(
            "Over a tenth of a rank's samples have no callers. Those are not recorded once the "
            "program has handled a fault, where it blocks SIGSEGV, or on a small alternate stack.");
    }
}

const struct mpitime_module mpitime_module_functions = {
    .thread_create = thread_create,
    .thread_start = thread_start,
    .mpi_start = mpi_start,
    .mpi_stop = mpi_stop,
};
