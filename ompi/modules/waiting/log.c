/* Keeps the log of arrivals, and thins it out when it is full. */
#include "ompi/comm/bytes.h"
#include "ompi/comm/world.h"
#include "ompi/modules/sites/sites.h"
#include "ompi/modules/waiting/logging.h"
#include "opal/util/clock.h"

#include <stdlib.h>

enum {
    MOST_NEIGHBOURS = 64,
    SMALL_COLLECTIVE = 1024, /* bytes */

    /* Many windows make a good estimate, and long ones bear clocks that disagree. In nanoseconds.
     */
    FIRST_PERIOD = 1 << 22,
    SAFE_LENGTH = 1 << 20,
    LEAST_LENGTH = 1 << 10,
    FEW_WINDOWS = 64,
    MANY_WINDOWS = 512
};

static struct mpitime_arrival arrivals[MPITIME_MOST_ARRIVALS + 1]; /* the last for MPI_Finalize */

struct mpitime_logging mpitime_logging;

static uint64_t ticks_of(int64_t nanoseconds)
{
    return (uint64_t)((double)nanoseconds * own->log.rate / 1e9);
}

static float seconds_of(uint64_t from, uint64_t to)
{
    return to > from ? (float)((double)(to - from) / own->log.rate) : 0;
}

static int64_t date_of(uint64_t ticks)
{
    return own->anchor_date +
           (int64_t)((double)(int64_t)(ticks - own->anchor_ticks) * 1e9 / own->log.rate);
}

/* The date is what NTP keeps alike on all nodes. The thread may lose its CPU between two reads. */
void mpitime_log_read_date(void)
{
    for (int tries = 0; tries < 3; tries++) {
        own->anchor_ticks = mpitime_recorder_read();
        own->anchor_date = (int64_t)mpitime_clock_date();
        if (mpitime_recorder_read() - own->anchor_ticks < ticks_of(2000)) {
            break;
        }
    }
    struct mpitime_windows windows = own->log.windows;
    int64_t age = (own->anchor_date + windows.length / 2) & (windows.period - 1);
    own->window_end = own->anchor_ticks + ticks_of(windows.length);
    own->window_end -= MPITIME_MIN(ticks_of(age), own->window_end);
    own->next_window = own->anchor_ticks + ticks_of(windows.period - age);
}

void mpitime_log_thin(struct mpitime_log *log)
{
    size_t kept = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct mpitime_arrival *arrival = &log->arrivals[i];
        if (arrival->flags & MPITIME_ARRIVAL_FINAL ||
            mpitime_windows_touch(log->windows, arrival->start - (int64_t)(1e9 * arrival->since),
                                  arrival->end, 0)) {
            log->arrivals[kept++] = *arrival;
        }
    }
    log->count = kept;
}

__attribute__((noinline)) static void make_room(void)
{
    struct mpitime_windows *windows = &own->log.windows;
    int64_t age = own->anchor_date - date_of(own->started);
    while (own->log.count > (size_t)MPITIME_MOST_ARRIVALS / 4 * 3 && windows->period < INT64_C(1)
                                                                                           << 56) {
        int64_t count = age / windows->period;
        if (windows->length <= LEAST_LENGTH || count >= MANY_WINDOWS ||
            (count >= FEW_WINDOWS && windows->length <= SAFE_LENGTH)) {
            windows->period *= 2;
        } else {
            windows->length /= 2;
        }
        mpitime_log_thin(&own->log);
    }
    own->log.count = MPITIME_MIN(own->log.count, (size_t)MPITIME_MOST_ARRIVALS / 4 * 3);
    mpitime_log_read_date();
}

static void append(struct mpitime_arrival arrival)
{
    if (own->log.count >= MPITIME_MOST_ARRIVALS) {
        make_room();
    }
    arrivals[own->log.count++] = arrival;
}

static void add_collective(struct mpitime_arrival arrival,
                           const struct mpitime_operation *operation)
{
    const struct mpitime_comm_info *comm = operation->comm;
    uint64_t instance = mix(comm->id, (uint64_t)operation->tag);
    if (operation->kind == MPITIME_OPERATION_NEIGHBOURS) {
        arrival.instance = mix(instance, (uint64_t)own->rank);
        arrival.channel = comm->sources.count <= MOST_NEIGHBOURS ? arrival.channel : 0;
        append(arrival);
        arrival.side = MPITIME_SIDE_NONE;
        arrival.flags |= MPITIME_ARRIVAL_NEEDS_FIRST;
        for (int i = 0; arrival.channel && i < comm->sources.count; i++) {
            arrival.instance = mix(instance, (uint64_t)comm->sources.at[i]);
            append(arrival);
        }
        return;
    }
    bool needs_all = operation->waits == MPITIME_WAITS_FOR_DATA && operation->first == 0 &&
                     operation->end == INT32_MAX && comm->members == comm->peers.count;
    arrival.instance = instance;
    arrival.side = arrival.side == MPITIME_SIDE_NONE ? arrival.side : !operation->is_root;
    arrival.flags |= MPITIME_ARRIVAL_NEEDS_FIRST | MPITIME_ARRIVAL_NEEDS_SECOND |
                     (needs_all ? MPITIME_ARRIVAL_MUST_WAIT : 0);
    if (needs_all && comm->is_whole_job && !operation->is_root && arrival.posted == 0 &&
        operation->block <= SMALL_COLLECTIVE && !(arrival.flags & MPITIME_ARRIVAL_POLLS)) {
        arrival.flags |= MPITIME_ARRIVAL_TOGETHER;
    }
    append(arrival);
}

static void add_operation(struct mpitime_arrival arrival, const struct mpitime_operation *operation,
                          const struct mpitime_post *post)
{
    enum mpitime_side side = MPITIME_SIDE_SECOND;
    if (!post->channel || !own->log.channels) {
        append(arrival);
        return;
    }
    if (mpitime_operation_is_collective(operation)) {
        add_collective(arrival, operation);
        return;
    }
    if (operation->kind == MPITIME_OPERATION_EPOCH) {
        /* Whom the groups hold is not known, so all ranks' epochs of one number count as one. */
        side = operation->peer == MPITIME_EPOCH_POST       ? MPITIME_SIDE_FIRST
               : operation->peer == MPITIME_EPOCH_COMPLETE ? MPITIME_SIDE_SECOND
                                                           : MPITIME_SIDE_NONE;
        arrival.instance = mix(~operation->comm->id, (uint64_t)operation->tag);
        arrival.flags |= operation->peer == MPITIME_EPOCH_WAIT   ? MPITIME_ARRIVAL_NEEDS_SECOND
                         : operation->peer == MPITIME_EPOCH_POST ? 0
                                                                 : MPITIME_ARRIVAL_NEEDS_FIRST;
    } else {
        bool sends = operation->kind == MPITIME_OPERATION_SEND;
        side = sends ? MPITIME_SIDE_FIRST : is_counted(operation) ? side : MPITIME_SIDE_NONE;
        arrival.instance = mix(own->log.channels[post->channel - 1].key, post->number);
        arrival.flags |= !sends ? MPITIME_ARRIVAL_NEEDS_FIRST | MPITIME_ARRIVAL_MUST_WAIT
                         : operation->waits != MPITIME_WAITS_NEVER ? MPITIME_ARRIVAL_NEEDS_SECOND
                                                                   : 0;
    }
    arrival.side = (uint8_t)(arrival.side == MPITIME_SIDE_NONE ? arrival.side : side);
    append(arrival);
}

static struct mpitime_arrival arrival_of(struct mpitime_arrival call,
                                         const struct mpitime_post *post, uint64_t start,
                                         uint64_t work)
{
    call.since = seconds_of(post->since, start);
    call.posted = seconds_of(post->posted, start);
    call.work = seconds_of(post->work_since, MPITIME_MIN(post->work_posted, work));
    call.overlap = seconds_of(post->work_posted, work);
    call.channel = (uint16_t)post->channel;
    if (call.flags & MPITIME_ARRIVAL_MAIN) {
        call.picked = mpitime_sampling_pick(post->since, start);
    }
    return call;
}

static void add_call(const struct mpitime_logged_call *context, struct mpitime_arrival call,
                     uint64_t start, uint64_t work)
{
    for (const struct mpitime_operation *operation = context->operations; operation;
         operation = operation->next) {
        const struct mpitime_post *post =
            MPITIME_OWN(const struct mpitime_post, operation, context->slot);
        if (is_followed(operation) && has_ended(operation) &&
            MPITIME_MIN(post->since, start) < own->window_end) {
            add_operation(arrival_of(call, post, start, work), operation, post);
        }
    }
}

void mpitime_log_call(const struct mpitime_logged_call *context)
{
    if (context->end - own->anchor_ticks > ticks_of(SAFE_LENGTH) &&
        context->end > own->anchor_ticks) {
        mpitime_log_read_date();
    }
    struct mpitime_arrival call = {
        .start = date_of(context->start),
        .end = date_of(context->end),
        .busy = seconds_of(context->start, context->end),
        .class = context->class,
        .flags = (uint8_t)((context->is_timed ? MPITIME_ARRIVAL_TIMED : 0) |
                           (context->thread->stored.called_init ? MPITIME_ARRIVAL_MAIN : 0))};
    if (own->polls.thread == context->thread) {
        struct mpitime_arrival polls = call;
        polls.start = date_of(own->polls.start);
        polls.end = call.start;
        polls.busy = seconds_of(0, own->polls.busy);
        polls.class = own->polls.class;
        polls.side = MPITIME_SIDE_NONE;
        polls.flags |= MPITIME_ARRIVAL_POLLS | MPITIME_ARRIVAL_TIMED;
        uint64_t between = context->start - own->polls.start - own->polls.busy;
        add_call(context, polls, own->polls.start, context->work - between);
    }
    add_call(context, call, context->start, context->work);
}

void mpitime_log_start(void)
{
    own->rank = own_rank(mpitime_world);
    own->log = (struct mpitime_log){.windows = {FIRST_PERIOD, FIRST_PERIOD},
                                    .rate = mpitime_recorder_rate(),
                                    .arrivals = arrivals};
    mpitime_log_read_date();
    own->started = own->anchor_ticks;
}

void mpitime_log_finalize(const struct mpitime_post *post)
{
    struct mpitime_arrival call = {.instance = mix(0, 0),
                                   .start = own->anchor_date,
                                   .end = own->anchor_date,
                                   .flags = MPITIME_ARRIVAL_FINAL | MPITIME_ARRIVAL_MAIN |
                                            MPITIME_ARRIVAL_NEEDS_FIRST};
    arrivals[own->log.count++] = arrival_of(call, post, post->posted, post->work_posted);
}

static void *copy_of(const void *array, size_t count, size_t size)
{
    void *copy = malloc(count * size + 1);
    return copy && count > 0 ? memcpy(copy, array, count * size) : copy;
}

int mpitime_log_copy(struct mpitime_log *log)
{
    const struct mpitime_sites_block *sites = mpitime_own_sites;
    mpitime_comm_lock();
    *log = own->log;
    log->class_count = 2 * (sites ? sites->count : 1);
    log->arrivals = copy_of(arrivals, log->count, sizeof *arrivals);
    log->channels = copy_of(own->log.channels, log->channel_count, sizeof *log->channels);
    log->classes = copy_of(own->classes, log->class_count, sizeof *own->classes);
    mpitime_comm_unlock();
    if (!log->arrivals || !log->channels || !log->classes) {
        mpitime_log_free(log);
        return ENOMEM;
    }
    return 0;
}

void mpitime_log_free(struct mpitime_log *log)
{
    free(log->arrivals);
    free(log->channels);
    free(log->classes);
    *log = (struct mpitime_log){0};
}
