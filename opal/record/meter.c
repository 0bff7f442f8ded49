/* Gives threads their meters, and adds those up for the whole run. */
#include "opal/record/meter.h"
#include "opal/mca/base/parameter.h"
#include "opal/record/recorder.h"
#include "opal/threads/threads.h"
#include "opal/util/environment.h"
#include "opal/util/warnings.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Threads without a meter may have had this much of the CPU time, and the sum still stands. */
    MISSED_NS = 20000000,
    MISSED_PART = 50, /* or one in so many */
    PATIENCE_S = 2
};

/* A component that is in use. */
struct source {
    const struct mpitime_counter *counter;
    size_t count;
    size_t places[MPITIME_MOST_COUNTERS]; /* of its values in a reading */
    int failure;                          /* of any read */
};

struct mpitime_meter {
    struct mpitime_meter *next, **link;
    pthread_mutex_t lock;                /* a report reads the meters of threads that still run */
    bool is_open[MPITIME_MOST_COUNTERS]; /* by source, as is the next */
    void *threads[MPITIME_MOST_COUNTERS];
    clockid_t clock;
    int64_t first_cpu_time;
    bool is_ending;
};

/* Written under the recorder's lock. */
static struct {
    pid_t process; /* 0 until they are on */
    struct mpitime_buffer names, warnings;
    struct source sources[MPITIME_MOST_COUNTERS];
    size_t source_count;
    unsigned summed; /* the counters for which threads must be added up */
    pthread_key_t key;
    struct mpitime_meter *first;
    struct mpitime_reading ended; /* the sum of the threads that have */
    int64_t first_cpu_time, ended_cpu_time;
} meters;

static int64_t cpu_time(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

bool mpitime_meters_are_on(void)
{
    return MPITIME_ACQUIRE(meters.process) != 0;
}

const struct mpitime_buffer *mpitime_meters_names(void)
{
    return &meters.names;
}

/* A forked child has its parent's descriptors, and must neither read nor stop those. */
static bool are_ours(void)
{
    return MPITIME_ACQUIRE(meters.process) == getpid();
}

static void take_values(struct source *source, int status, const uint64_t *values,
                        struct mpitime_reading *reading)
{
    if (status != 0) {
        MPITIME_POKE(source->failure, status);
    }
    for (size_t i = 0; status == 0 && i < source->count; i++) {
        reading->values[source->places[i]] = values[i];
        reading->valid |= 1U << source->places[i];
    }
}

static void read_sources(const struct mpitime_meter *meter, struct mpitime_reading *reading)
{
    for (size_t i = 0; i < meters.source_count; i++) {
        struct source *source = &meters.sources[i];
        uint64_t values[MPITIME_MOST_COUNTERS];
        if (meter->is_open[i]) {
            take_values(source, source->counter->read(meter->threads[i], values), values, reading);
        }
    }
}

void mpitime_meter_read(struct mpitime_meter *meter, struct mpitime_reading *reading)
{
    int saved = errno;
    int cancel_state = 0;
    *reading = (struct mpitime_reading){0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (pthread_mutex_lock(&meter->lock) == 0) { /* it fails in a signal handler that cut in */
        read_sources(meter, reading);
        pthread_mutex_unlock(&meter->lock);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved;
}

/* Of any thread. That may be stopped in the middle of a read, or waiting for the recorder. */
static void add_meter(struct mpitime_meter *meter, struct mpitime_reading *sum, int64_t *cpu_sum)
{
    struct mpitime_reading reading = {0};
    struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_S};
    if (pthread_mutex_timedlock(&meter->lock, &deadline) == 0) {
        read_sources(meter, &reading);
        pthread_mutex_unlock(&meter->lock);
    }
    sum->valid &= reading.valid;
    for (size_t i = 0; i < MPITIME_MOST_COUNTERS; i++) {
        sum->values[i] += reading.values[i];
    }
    *cpu_sum += cpu_time(meter->clock) - meter->first_cpu_time;
}

static void end_thread(void *value)
{
    struct mpitime_meter *meter = value;
    if (!meter->is_ending) { /* the lane's destructor has yet to end its regions */
        meter->is_ending = true;
        pthread_setspecific(meters.key, meter);
        return;
    }
    if (!are_ours() || !mpitime_recorder_lock()) {
        return;
    }
    add_meter(meter, &meters.ended, &meters.ended_cpu_time);
    for (size_t i = 0; i < meters.source_count; i++) {
        if (meter->is_open[i] && meters.sources[i].counter->close) {
            meters.sources[i].counter->close(meter->threads[i]);
        }
    }
    *meter->link = meter->next;
    if (meter->next) {
        meter->next->link = meter->link;
    }
    free(meter);
    mpitime_recorder_unlock();
}

struct mpitime_meter *mpitime_meter_get(void)
{
    if (!are_ours() || meters.source_count == 0) {
        return NULL;
    }
    struct mpitime_meter *meter = pthread_getspecific(meters.key);
    if (meter) {
        return meter;
    }
    meter = malloc(sizeof *meter);
    if (!meter || pthread_setspecific(meters.key, meter) != 0) {
        free(meter);
        return NULL;
    }
    *meter = (struct mpitime_meter){.next = meters.first,
                                    .link = &meters.first,
                                    .lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
    if (meter->next) {
        meter->next->link = &meter->next;
    }
    meters.first = meter;
    pthread_getcpuclockid(pthread_self(), &meter->clock);
    meter->first_cpu_time = cpu_time(meter->clock);
    for (size_t i = 0; i < meters.source_count; i++) {
        const struct mpitime_counter *counter = meters.sources[i].counter;
        struct mpitime_error why_not;
        meter->is_open[i] = !counter->open || counter->open(&meter->threads[i], &why_not) == 0;
        if (!meter->is_open[i]) {
            mpitime_warn(&meters.warnings, "Not counted: the events of %s on some thread: %s.",
                         counter->component.name, why_not.text);
        }
    }
    return meter;
}

void mpitime_meter_greet_thread(void)
{
    if (are_ours() && meters.summed && mpitime_recorder_lock()) {
        mpitime_meter_get();
        mpitime_recorder_unlock();
    }
}

static void add_counter(const char *name, size_t place)
{
    struct mpitime_error why_not;
    const struct mpitime_counter *counter = mpitime_counter_add(name, &why_not);
    if (!counter) {
        mpitime_warn(&meters.warnings, "Not counted: %s: %s.", name, why_not.text);
        return;
    }
    struct source *source = meters.sources;
    while (source->counter && source->counter != counter) {
        source++;
    }
    meters.source_count += !source->counter;
    source->counter = counter;
    source->places[source->count++] = place;
    meters.summed |= counter->read_process ? 0 : 1U << place;
}

void mpitime_meters_start(const char *request)
{
    if (!*request || meters.process) {
        return;
    }
    struct mpitime_error error;
    if (mpitime_counter_parse(request, &meters.names, &error) != 0) {
        mpitime_warn(&meters.warnings, "Not counted from there on in the list of counters: %s",
                     error.text);
    }
    if (pthread_key_create(&meters.key, end_thread) == 0) {
        size_t place = 0;
        MPITIME_EACH_STRING (name, &meters.names) {
            add_counter(name, place++);
        }
    }
    meters.ended.valid = meters.summed;
    meters.first_cpu_time = cpu_time(CLOCK_PROCESS_CPUTIME_ID);
    MPITIME_PUBLISH(meters.process, getpid());
    if (meters.summed) {
        mpitime_threads_want(MPITIME_WANT_STARTS);
        mpitime_meter_get();
    }
}

void mpitime_meters_start_early(void)
{
    const char *request = mpitime_environment(MPITIME_PARAMETER_VARIABLE_PREFIX "counters");
    if (request && mpitime_recorder_lock()) {
        mpitime_meters_start(request);
        mpitime_recorder_unlock();
    }
}

static void add_up_threads(struct mpitime_reading *sum, struct mpitime_buffer *warnings)
{
    int64_t all = cpu_time(CLOCK_PROCESS_CPUTIME_ID) - meters.first_cpu_time;
    int64_t metered = meters.ended_cpu_time;
    *sum = meters.ended;
    for (struct mpitime_meter *meter = meters.first; meter; meter = meter->next) {
        add_meter(meter, sum, &metered);
    }
    if (all - metered > MPITIME_MAX(all / MISSED_PART, MISSED_NS)) {
        sum->valid = 0;
        mpitime_warn(warnings,
                     "Not counted: PAPI's events over the whole run. Some of the work was done by "
                     "threads that mpitime did not see start: they are older than its counters, or "
                     "come from a library that was loaded later. Preload that library.");
    }
}

void mpitime_meters_read_process(struct mpitime_reading *reading, struct mpitime_buffer *warnings)
{
    *reading = (struct mpitime_reading){0};
    if (!are_ours()) {
        mpitime_warn(warnings, "Not counted: this process was forked from the one that counts.");
        return;
    }
    if (meters.summed) {
        add_up_threads(reading, warnings);
    }
    for (struct source *source = meters.sources; source < meters.sources + meters.source_count;
         source++) {
        uint64_t values[MPITIME_MOST_COUNTERS];
        if (source->counter->read_process) {
            take_values(source, source->counter->read_process(values), values, reading);
        }
        int failure = MPITIME_PEEK(source->failure);
        if (failure) {
            mpitime_warn(warnings, "Not counted: the events of %s, where reading them failed: %s.",
                         source->counter->component.name,
                         failure == EBADF ? "the program closed their file descriptors"
                                          : strerror(failure));
        }
    }
    mpitime_warnings_merge(warnings, &meters.warnings);
}
