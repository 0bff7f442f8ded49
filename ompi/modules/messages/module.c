/* Keeps a rank's peers, and adds its messages to a result. */
#include "ompi/pmpi/module.h"
#include "ompi/collect/by_key.h"
#include "ompi/comm/bytes.h"
#include "ompi/comm/collectives.h"
#include "ompi/comm/world.h"
#include "ompi/modules/messages/inline.h"
#include "opal/util/warnings.h"

#include <stdlib.h>

enum {
    MOST_PEERS = 4096 /* of a rank */
};

struct mpitime_own_messages mpitime_own_messages;

static struct {
    bool is_on;
    struct mpitime_table table;
    struct mpitime_pair *pairs; /* with -1 for this rank */
} seen;

struct mpitime_pair *mpitime_messages_find_pair(int from, int to)
{
    uint32_t hash = mpitime_hash_word((uint64_t)(uint32_t)from << 32 | (uint32_t)to);
    for (uint32_t probe = 0, number;
         (number = mpitime_table_next(&seen.table, hash, &probe)) != MPITIME_NONE;) {
        if (seen.pairs[number].from == from && seen.pairs[number].to == to) {
            return &seen.pairs[number];
        }
    }
    struct mpitime_pair *pairs =
        seen.table.count < MOST_PEERS
            ? mpitime_table_add(&seen.table, hash, seen.pairs, sizeof *pairs)
            : NULL;
    if (!pairs) {
        return NULL;
    }
    if (pairs != seen.pairs) {
        memset(mpitime_own_messages.recent, 0, sizeof mpitime_own_messages.recent);
    }
    seen.pairs = pairs;
    pairs[seen.table.count - 1] = (struct mpitime_pair){.from = from, .to = to};
    return &pairs[seen.table.count - 1];
}

static const struct mpitime_observer *attach(void)
{
    static const struct mpitime_observer observer = {.done = mpitime_messages_done,
                                                     .is_inlined = true};
    seen.is_on = mpitime_detail_is_full();
    return seen.is_on ? &observer : NULL;
}

static void take(struct mpitime_messages *messages, int rank)
{
    double rate = mpitime_recorder_rate();
    mpitime_comm_lock();
    for (size_t kind = 0; kind < MPITIME_TRAFFIC_KINDS; kind++) {
        for (size_t size = 0; size < MPITIME_SIZE_CLASSES; size++) {
            messages->totals.sizes[kind][size] = (struct mpitime_size_class){
                mpitime_own_messages.sizes[kind][size].count,
                mpitime_own_messages.sizes[kind][size].bytes,
                (double)mpitime_own_messages.sizes[kind][size].ticks / rate};
        }
    }
    for (uint32_t i = 0; i < seen.table.count; i++) {
        struct mpitime_pair pair = seen.pairs[i];
        pair.from = pair.from < 0 ? rank : pair.from;
        pair.to = pair.to < 0 ? rank : pair.to;
        mpitime_buffer_add(&messages->pairs[MPITIME_PAIRS_OF_RANKS], &pair, sizeof pair);
    }
    mpitime_comm_unlock();
}

/* For a host: the lowest rank on it. For a rank: the same of its host. INT64_MAX asks. */
struct lowest {
    uint64_t key;
    int64_t rank;
};

static void keep_lowest(void *into, const void *from)
{
    struct lowest *lowest = into;
    lowest->rank = MPITIME_MIN(lowest->rank, ((const struct lowest *)from)->rank);
}

static uint64_t key_of(uint64_t number)
{
    return mpitime_hash_mix(mpitime_hash_mix(1, number), 0);
}

static int64_t node_of(const struct mpitime_by_key *nodes, int rank)
{
    return ((const struct lowest *)mpitime_by_key_find(nodes, key_of((uint64_t)rank)))->rank;
}

/* Collective. */
static int add_nodes(MPI_Comm comm, struct mpitime_messages *messages, int rank, uint64_t host)
{
    const struct mpitime_buffer *list = messages ? &messages->pairs[MPITIME_PAIRS_OF_RANKS] : NULL;
    const struct mpitime_pair *pairs = list ? (const void *)list->data : NULL;
    size_t count = list ? list->length / sizeof *pairs : 0;
    struct mpitime_by_key hosts = {.size = sizeof(struct lowest), .merge = keep_lowest};
    struct mpitime_by_key nodes = hosts;
    mpitime_by_key_add(&hosts, &(struct lowest){host, rank});
    int status = mpitime_by_key_reduce(&hosts, comm);
    if (status == 0) {
        const struct lowest *first = mpitime_by_key_find(&hosts, host);
        mpitime_by_key_add(&nodes, &(struct lowest){key_of((uint64_t)rank), first->rank});
        for (size_t i = 0; i < count; i++) {
            int peer = pairs[i].from == rank ? pairs[i].to : pairs[i].from;
            mpitime_by_key_add(&nodes, &(struct lowest){key_of((uint64_t)peer), INT64_MAX});
        }
        status = mpitime_by_key_reduce(&nodes, comm);
    }
    for (size_t i = 0; status == 0 && i < count; i++) {
        int64_t from = node_of(&nodes, pairs[i].from);
        int64_t to = node_of(&nodes, pairs[i].to);
        if (from < INT64_MAX && to < INT64_MAX) {
            struct mpitime_pair pair = {(int32_t)from, (int32_t)to, pairs[i].count, pairs[i].bytes};
            mpitime_buffer_add(&messages->pairs[MPITIME_PAIRS_OF_NODES], &pair, sizeof pair);
            messages->totals.located += pair.bytes;
            messages->totals.off_node += from != to ? pair.bytes : 0;
        }
    }
    mpitime_by_key_free(&hosts);
    mpitime_by_key_free(&nodes);
    return status;
}

/* Ranks may differ in their settings, so one that has counted nothing takes part too. */
static void before_collection(MPI_Comm comm, struct mpitime_result *result,
                              struct mpitime_rank *own)
{
    int rank = own_rank(mpitime_world);
    struct mpitime_messages *messages =
        seen.is_on && *own->timer ? mpitime_messages_in(&result->sections[MPITIME_SECTION_messages])
                                  : NULL;
    if (messages) {
        take(messages, rank);
    }
    size_t length = strlen(own->host);
    uint64_t host = mpitime_hash_mix(key_of(mpitime_hash_text(own->host, length)),
                                     mpitime_hash_text(own->host, length + 1));
    int64_t most[] = {messages && seen.table.count > 0, (int64_t)(host >> 1),
                      -(int64_t)(host >> 1)};
    if (mpitime_allreduce(most, 3, MPI_INT64_T, MPI_MAX, comm) != MPI_SUCCESS || !most[0]) {
        return;
    }
    if (most[1] != -most[2]) {
        int status = add_nodes(comm, messages, rank, host);
        if (status != 0) {
            mpitime_warn(&result->warnings, "Messages are not grouped by node: %s.",
                         strerror(status));
        }
    } else if (messages && members(comm) == members(mpitime_world)) {
        const struct mpitime_buffer *list = &messages->pairs[MPITIME_PAIRS_OF_RANKS];
        for (size_t i = 0; i < list->length / sizeof(struct mpitime_pair); i++) {
            messages->totals.located += ((const struct mpitime_pair *)(void *)list->data)[i].bytes;
        }
    }
}

const struct mpitime_mpi_module mpitime_mpi_module_messages = {
    .attach = attach,
    .before_collection = before_collection,
};
