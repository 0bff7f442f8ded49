/* Times regions that are hot and tiny by the kernel's coarse clock. */
#include "opal/record/coarse.h"
#include "opal/record/names.h"
#include "opal/record/region.h"

#include <dlfcn.h>

#ifdef __aarch64__
#define VDSO_CLOCK "__kernel_clock_gettime"
#else
#define VDSO_CLOCK "__vdso_clock_gettime"
#endif

enum {
    SHORTEST_STEP_NS = 500000,
    LONGEST_STEP_NS = 10000000
};

/* A region is tiny if its mean call takes less than so many seconds. It is hot if it has had so
 * many calls a second since the start, at which the timer costs a quarter of a percent. */
static const double tiny = 0.5e-6, hot = 125000;

/* The kernel's own function. The C library's would add half to its cost. */
static int (*read_clock)(clockid_t clock, struct timespec *now);
static double ticks_a_nanosecond;

void mpitime_coarse_allow(void)
{
    struct timespec step = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &step);
    void *kernel = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *function = kernel ? dlsym(kernel, VDSO_CLOCK) : NULL;
    if (!function) {
        dlerror();
    } else if (step.tv_nsec >= SHORTEST_STEP_NS && step.tv_nsec <= LONGEST_STEP_NS) {
        ticks_a_nanosecond = mpitime_recorder_rate() / 1e9;
        memcpy((void *)&read_clock, (void *)&function, sizeof function);
        MPITIME_PUBLISH(mpitime_journal_header()->coarse_step, (uint32_t)step.tv_nsec);
    }
}

static bool is_watched(const struct mpitime_node *node)
{
    return MPITIME_PEEK(mpitime_key_record(node->key)->flags) & MPITIME_NAME_QUERIED;
}

void mpitime_coarse_consider(const struct mpitime_thread_tree *thread, struct mpitime_node *node)
{
    const struct mpitime_journal_header *journal = mpitime_journal_header();
    /* The search for children is long, so it is made only as often as the calls double. */
    if (!MPITIME_ACQUIRE(journal->coarse_step) || node->clock != MPITIME_CLOCK_TIMER ||
        (node->calls & (node->calls - 1)) || is_watched(node) ||
        MPITIME_PEEK(thread->slow_flags) & MPITIME_SLOW_FOLLOWED) {
        return;
    }
    double calls = (double)node->calls;
    double rate = 1e9 * ticks_a_nanosecond;
    bool qualifies = (double)(node->total - node->longest) / rate < tiny * calls &&
                     (double)(node->start - journal->origin.ticks) / rate < calls / hot;
    uint32_t offset = mpitime_journal_offset(node);
    for (uint32_t later = node->next; later && qualifies;
         later = mpitime_thread_node(thread, later)->next) {
        qualifies = mpitime_thread_node(thread, later)->parent != offset;
    }
    if (qualifies) {
        MPITIME_POKE(node->clock, MPITIME_CLOCK_COARSE);
    }
}

void mpitime_coarse_end(struct mpitime_thread_tree *thread, struct mpitime_node *node)
{
    if (node->clock == MPITIME_CLOCK_COARSE) {
        MPITIME_POKE(node->clock, MPITIME_CLOCK_BOTH);
        thread->coarse.path = 0;
    }
}

MPITIME_HOT bool has_stepped(struct mpitime_thread_tree *thread)
{
    thread->coarse.is_reading = true;
    read_clock(CLOCK_MONOTONIC_COARSE, &thread->coarse.now);
    thread->coarse.is_reading = false;
    return MPITIME_UNLIKELY((thread->coarse.now.tv_nsec ^ thread->coarse.seen.tv_nsec) |
                            (thread->coarse.now.tv_sec ^ thread->coarse.seen.tv_sec));
}

/* Returns by how many ticks. */
__attribute__((noinline, cold)) static uint64_t step_on(struct mpitime_thread_tree *thread)
{
    double nanoseconds = 1e9 * (double)(thread->coarse.now.tv_sec - thread->coarse.seen.tv_sec) +
                         (double)(thread->coarse.now.tv_nsec - thread->coarse.seen.tv_nsec);
    thread->coarse.seen = thread->coarse.now;
    thread->coarse.ticks = mpitime_timer_read_inline();
    return (uint64_t)(MPITIME_MAX(nanoseconds, 0) * ticks_a_nanosecond);
}

/* For whoever looks at an open call, its start is right to within a step. */
void mpitime_coarse_open(struct mpitime_thread_tree *thread)
{
    uint32_t offset = thread->coarse.offset;
    struct mpitime_node *node = mpitime_thread_node(thread, offset);
    MPITIME_POKE(node->start, thread->coarse.ticks);
    MPITIME_PUBLISH(thread->stored.current, offset);
    thread->coarse.key = node->key;
    if (has_stepped(thread)) {
        step_on(thread);
        MPITIME_POKE(mpitime_thread_node(thread, thread->stored.current)->start,
                     thread->coarse.ticks);
    }
}

__attribute__((noinline, cold)) static void add_time(struct mpitime_thread_tree *thread,
                                                     struct mpitime_node *node)
{
    uint64_t ticks = step_on(thread);
    uint64_t step = (uint64_t)(mpitime_journal_header()->coarse_step * ticks_a_nanosecond);
    /* The kernel may be a step late, so a tiny call can seem to take two. */
    MPITIME_POKE(node->longest,
                 MPITIME_MAX(node->longest, ticks > 2 * step + step / 2 ? ticks : 0));
    MPITIME_PUBLISH(node->total, node->total + ticks);
    if (is_watched(node)) {
        mpitime_coarse_end(thread, node);
    }
}

void mpitime_coarse_close(struct mpitime_thread_tree *thread)
{
    bool takes_time = has_stepped(thread);
    struct mpitime_node *node = mpitime_thread_node(thread, thread->stored.current);
    thread->coarse.key = MPITIME_KEY_EXCLUDED;
    MPITIME_POKE(thread->stored.current, node->parent);
    MPITIME_PUBLISH(node->calls, node->calls + 1);
    if (takes_time) {
        add_time(thread, node);
    }
}

struct mpitime_node *mpitime_coarse_settle(struct mpitime_thread_tree *thread)
{
    struct mpitime_node *node = mpitime_thread_node(thread, thread->stored.current);
    uint64_t so_far = has_stepped(thread) ? step_on(thread) : 0;
    thread->coarse.key = MPITIME_KEY_EXCLUDED;
    MPITIME_POKE(node->start, mpitime_timer_read_inline() - so_far);
    return node;
}
