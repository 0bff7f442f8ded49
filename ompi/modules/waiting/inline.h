/* Follows the program's MPI calls: counts each operation on its channel, and has it logged if it
 * touches a window. */
#ifndef MPITIME_MPI_WAITING_INLINE_H
#define MPITIME_MPI_WAITING_INLINE_H

#include "ompi/modules/waiting/logging.h"

enum {
    LANES = 16 /* channels between two ranks, one way; a program may use any number of tags */
};

enum channel_kind {
    SENDS = LANES,
    RECEIVES = 2 * LANES,
    COLLECTIVES = 3 * LANES,
    EPOCHS
};

#pragma GCC visibility push(hidden)

/* Returns its number plus one, or 0. It is added if it is new. */
uint16_t mpitime_log_find_channel(const struct mpitime_comm_info *comm, uint64_t key);

/* For the time of a call that has completed nothing of which the partner is known. */
void mpitime_log_judge_alone(enum mpitime_family family, uint64_t size,
                             struct mpitime_class_ticks *class, uint64_t ticks);

#pragma GCC visibility pop

/* Its number plus one, or 0. */
MPITIME_HOT uint32_t channel_of(const struct mpitime_operation *operation)
{
    uint32_t kind = operation->kind == MPITIME_OPERATION_EPOCH ? EPOCHS : COLLECTIVES;
    uint32_t peer = (uint32_t)operation->comm->members_id;
    if (operation->kind <= MPITIME_OPERATION_PROBE) {
        int tag = operation->tag == MPI_ANY_TAG && operation->status ? operation->status->MPI_TAG
                                                                     : operation->tag;
        if (operation->world_peer == MPI_UNDEFINED || tag == MPI_ANY_TAG) {
            return 0;
        }
        kind = (operation->kind == MPITIME_OPERATION_SEND ? SENDS : RECEIVES) +
               (uint32_t)(((uint64_t)tag + operation->comm->id) % LANES);
        peer = (uint32_t)operation->world_peer;
    }
    uint64_t key = (uint64_t)peer << 8 | kind;
    uint16_t *recent =
        &own->recent_channels[key * MPITIME_HASH_FACTOR >> (64 - MPITIME_RECENT_CHANNEL_BITS)];
    if (MPITIME_UNLIKELY(!*recent || own->log.channels[*recent - 1].own_key != key)) {
        *recent = mpitime_log_find_channel(operation->comm, key);
    }
    return *recent;
}

/* The work before a probe, or before an epoch opens, counts for the call that follows too. */
MPITIME_HOT bool ends_interval(const struct mpitime_operation *operation)
{
    return operation->kind == MPITIME_OPERATION_EPOCH ? operation->peer > MPITIME_EPOCH_START
                                                      : operation->kind != MPITIME_OPERATION_PROBE;
}

MPITIME_HOT void enter_channel(const struct mpitime_operation *operation, struct mpitime_post *post)
{
    post->channel = channel_of(operation);
    if (post->channel) {
        struct mpitime_channel *channel = &own->log.channels[post->channel - 1];
        post->number = channel->count;
        post->since = channel->used;
        post->work_since = channel->work;
        channel->count += is_counted(operation);
    } else {
        post->since = post->posted;
        post->work_since = post->work_posted;
    }
}

MPITIME_HOT void mpitime_waiting_done(struct mpitime_context *context, size_t slot)
{
    uint64_t ticks = context->ticks;
    uint64_t work = context->work;
    uint32_t number = 2 * context->site + (context->size > MPITIME_SMALL_MESSAGE);
    struct mpitime_class_ticks *class = &own->classes[number];
    class->all += ticks;
    if (context->poll == MPITIME_POLL_FAILED) {
        if (own->polls.thread != context->thread && context->is_timed) {
            own->polls.thread = context->thread;
            own->polls.start = context->start;
            own->polls.busy = 0;
        }
        own->polls.busy += ticks;
        own->polls.class = context->is_timed ? (uint16_t)number : own->polls.class;
        class->polled += ticks;
        return;
    }
    class->calls += context->is_timed;
    if (context->family == MPITIME_FAMILY_PARTITIONED && !context->poll && !context->operations) {
        own->ready = context->start;
        own->work_ready = work;
    }
    uint64_t earliest = UINT64_MAX;
    bool has_begun = false;
    MPITIME_EACH_OPERATION (operation, context) {
        struct mpitime_post *post = MPITIME_OWN(struct mpitime_post, operation, slot);
        if (!is_followed(operation)) {
            continue;
        }
        if (operation->is_new) {
            post->posted = context->start;
            post->work_posted = work;
            has_begun = true;
        }
        if (operation->is_partitioned && operation->kind == MPITIME_OPERATION_SEND &&
            has_ended(operation) && own->ready > post->posted && own->ready <= context->start) {
            post->posted = own->ready;
            post->work_posted = own->work_ready;
        }
        if (operation->is_new || (!post->channel && has_ended(operation))) {
            enter_channel(operation, post);
        }
        struct mpitime_channel *channel =
            post->channel ? &own->log.channels[post->channel - 1] : NULL;
        if (channel && operation->state == MPITIME_OPERATION_WITHDRAWN && context->takes_requests) {
            channel->count--;
        } else if (has_ended(operation)) {
            earliest = MPITIME_MIN(earliest, post->since);
            if (channel && ends_interval(operation)) {
                channel->used = MPITIME_MAX(channel->used, context->end);
                channel->work = MPITIME_MAX(channel->work, work);
            }
        }
    }
    if (earliest == UINT64_MAX) {
        if (context->family != MPITIME_FAMILY_ORDINARY || (context->takes_requests && !has_begun)) {
            mpitime_log_judge_alone(context->family, context->size, class, ticks);
        }
        return;
    }
    class->matched += ticks;
    if (MPITIME_UNLIKELY(context->end >= own->next_window)) {
        mpitime_log_read_date();
    }
    bool has_polled = own->polls.thread == context->thread;
    if (MPITIME_UNLIKELY(earliest < own->window_end ||
                         (has_polled && own->polls.start < own->window_end))) {
        struct mpitime_operation copy;
        mpitime_log_call(&(struct mpitime_logged_call){
            mpitime_context_copy_operations(context, &copy), slot, context->thread, context->start,
            context->end, work, (uint16_t)number, context->is_timed});
    }
    own->polls.thread = has_polled ? NULL : own->polls.thread;
}

#endif
