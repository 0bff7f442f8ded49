/* What the observer does only now and then. */
#include "ompi/modules/waiting/inline.h"

uint16_t mpitime_log_find_channel(const struct mpitime_comm_info *comm, uint64_t key)
{
    uint32_t kind = key & UINT8_MAX;
    uint32_t peer = (uint32_t)(key >> 8);
    uint32_t hash = mpitime_hash_word(key);
    for (uint32_t probe = 0, number;
         (number = mpitime_table_next(&own->channel_index, hash, &probe)) != MPITIME_NONE;) {
        if (own->log.channels[number].own_key == key) {
            return (uint16_t)(number + 1);
        }
    }
    struct mpitime_channel *channels =
        own->log.channel_count < MPITIME_MOST_CHANNELS
            ? mpitime_table_add(&own->channel_index, hash, own->log.channels, sizeof *channels)
            : NULL;
    if (!channels) {
        return 0;
    }
    uint64_t rank = (uint32_t)own->rank;
    uint64_t pair = kind < RECEIVES ? rank << 32 | peer : (uint64_t)peer << 32 | rank;
    bool is_paired = kind < COLLECTIVES;
    own->log.channels = channels;
    channels[own->log.channel_count] = (struct mpitime_channel){
        .key = is_paired ? mix(pair, kind % LANES) : mix(comm->members_id, kind),
        .own_key = key,
        .members = is_paired ? 2 : (uint32_t)comm->members,
        .used = own->started,
        .work = own->started};
    return (uint16_t)++own->log.channel_count;
}

void mpitime_log_judge_alone(enum mpitime_family family, uint64_t size,
                             struct mpitime_class_ticks *class, uint64_t ticks)
{
    double wait = 0;
    double not_split = 0;
    bool may_wait = family == MPITIME_FAMILY_ONE_SIDED;
    mpitime_judge_alone((double)ticks / own->log.rate, !may_wait || size > MPITIME_SMALL_MESSAGE,
                        &wait, &not_split);
    class->wait += (uint64_t)(wait * own->log.rate);
    class->not_split += family == MPITIME_FAMILY_IO ? ticks : not_split > 0 ? ticks : 0;
}

const struct mpitime_observer mpitime_waiting_observer = {
    .done = mpitime_waiting_done, .keeps_data = true, .is_inlined = true};

/* Ranks that end early wait there for the last, so it counts as a collective of the whole job. */
void mpitime_log_stop(void)
{
    struct mpitime_comm_info *world = mpitime_comm_info_find(MPI_COMM_WORLD);
    if (!world || mpitime_comm_is_held) {
        return;
    }
    mpitime_comm_lock();
    mpitime_log_read_date();
    uint64_t now = own->anchor_ticks;
    struct mpitime_post post = {.posted = now, .work_posted = mpitime_observers_work(now)};
    enter_channel(&(struct mpitime_operation){.kind = MPITIME_OPERATION_COLLECTIVE, .comm = world},
                  &post);
    mpitime_log_finalize(&post);
    mpitime_comm_unlock();
}
