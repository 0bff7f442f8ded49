/* What the kernel counts for every thread, on any machine and with no privilege. */
#include "opal/mca/counter/counter.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum event {
    CPU_TIME,
    USER_TIME,
    SYSTEM_TIME,
    FAULTS,
    MAJOR_FAULTS,
    SWITCHES,
    PREEMPTIONS,
    EVENT_COUNT
};

static const struct mpitime_event events[EVENT_COUNT + 1] = {
    [CPU_TIME] = {"cpu_time", .is_time = true, .is_usual = true},
    [USER_TIME] = {"user_time", .is_time = true},
    [SYSTEM_TIME] = {"system_time", .is_time = true},
    [FAULTS] = {"faults", .is_usual = true},
    [MAJOR_FAULTS] = {.name = "major_faults"},
    [SWITCHES] = {"switches", .is_usual = true},
    [PREEMPTIONS] = {.name = "preemptions"},
};

static struct {
    enum event events[MPITIME_MOST_COUNTERS];
    size_t count;
    bool needs_clock, needs_usage;
} added;

static int add(const char *name, struct mpitime_error *why_not)
{
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        if (strcmp(events[event].name, name) == 0) {
            added.events[added.count++] = event;
            *(event == CPU_TIME ? &added.needs_clock : &added.needs_usage) = true;
            return 0;
        }
    }
    return mpitime_fail(why_not, ENOENT, "rusage has no such event");
}

static uint64_t nanoseconds(struct timeval time)
{
    return ((uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec) * 1000;
}

static int add_usage(int who, uint64_t *all)
{
    struct rusage usage;
    if (getrusage(who, &usage) != 0) {
        return errno;
    }
    all[USER_TIME] += nanoseconds(usage.ru_utime);
    all[SYSTEM_TIME] += nanoseconds(usage.ru_stime);
    all[FAULTS] += (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    all[MAJOR_FAULTS] += (uint64_t)usage.ru_majflt;
    all[SWITCHES] += (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    all[PREEMPTIONS] += (uint64_t)usage.ru_nivcsw;
    return 0;
}

static void pick(const uint64_t *all, uint64_t *values)
{
    for (size_t i = 0; i < added.count; i++) {
        values[i] = all[added.events[i]];
    }
}

static int read_thread(void *thread, uint64_t *values)
{
    (void)thread;
    uint64_t all[EVENT_COUNT] = {0};
    int status = added.needs_usage ? add_usage(RUSAGE_THREAD, all) : 0;
    /* A thread's usage may be a scheduler's tick behind; its clock never is. */
    struct timespec time = {0};
    if (added.needs_clock && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) != 0) {
        status = errno;
    }
    all[CPU_TIME] = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    pick(all, values);
    return status;
}

/* With the children that it has waited for, as time(1) counts. */
static int read_process(uint64_t *values)
{
    uint64_t all[EVENT_COUNT] = {0};
    int status = add_usage(RUSAGE_SELF, all);
    status = status ? status : add_usage(RUSAGE_CHILDREN, all);
    all[CPU_TIME] = all[USER_TIME] + all[SYSTEM_TIME];
    pick(all, values);
    return status;
}

const struct mpitime_counter mpitime_counter_rusage = {
    .component = {.name = "rusage", .priority = 50},
    .events = events,
    .add = add,
    .read = read_thread,
    .read_process = read_process,
};
