/* What we know of one of the program's communicators or windows. Finding it out takes no message.
 * Nothing here changes errno. */
#ifndef MPITIME_COMM_COMM_INFO_H
#define MPITIME_COMM_COMM_INFO_H

#include "ompi/comm/lock.h"
#include "opal/util/hash.h"

#include <mpi.h>

/* Ranks in MPI_COMM_WORLD. MPI_PROC_NULL stands for none, and MPI_UNDEFINED for one of another job.
 */
struct mpitime_ranks {
    int count;
    int *at;
};

struct mpitime_comm_info {
    uint64_t id;         /* the same on all its ranks; two communicators rarely share one */
    uint64_t members_id; /* likewise, but shared with others of the same ranks */
    unsigned holders;
    unsigned collectives; /* so far */
    unsigned epochs[2];   /* of a window, so far: of exposure and of access */
    uint64_t accessed;    /* bytes, since the window was last synchronised */
    int own_rank;
    int members; /* of both groups */
    bool is_whole_job;
    bool is_like_world;                         /* in its numbers too */
    bool has_other_job;                         /* known only with full lists */
    struct mpitime_ranks peers;                 /* that its rank numbers refer to */
    struct mpitime_ranks sources, destinations; /* in its topology */

    /* Without full lists, `peers.at` is null, and a peer is looked up when it is first used. */
    MPI_Group group;
    int *known; /* a rank plus one, or -1 for one of another job */
};

enum {
    MPITIME_RECENT_COMM_BITS = 5
};

#pragma GCC visibility push(hidden)

/* Open MPI takes time for a full list that grows with the square of the ranks. */
void mpitime_comm_infos_start(bool with_full_lists);

extern struct mpitime_comm_info *mpitime_world_info; /* it is never released */

/* Others that were found lately. */
extern struct mpitime_recent_comm {
    MPI_Comm comm;
    struct mpitime_comm_info *info;
} mpitime_recent_comms[1 << MPITIME_RECENT_COMM_BITS];

/* Needs the lock. */
void mpitime_comm_make_recent(MPI_Comm comm);
void mpitime_comm_info_free(struct mpitime_comm_info *info);

/* Gives one that stays until it is released; or null. It makes one if need be. */
struct mpitime_comm_info *mpitime_comm_info_hold(MPI_Comm comm);

void mpitime_window_info_add(MPI_Win window, MPI_Comm comm, uint64_t id);
struct mpitime_comm_info *mpitime_window_info_find(MPI_Win window);
void mpitime_window_info_remove(MPI_Win window);

int mpitime_comm_look_up(struct mpitime_comm_info *info, int peer);

#pragma GCC visibility pop

MPITIME_HOT struct mpitime_recent_comm *mpitime_recent_comm_of(MPI_Comm comm)
{
    return &mpitime_recent_comms[(uintptr_t)comm * MPITIME_HASH_FACTOR >>
                                 (64 - MPITIME_RECENT_COMM_BITS)];
}

/* As mpitime_comm_info_hold(), but it makes none, so it can be given a bad handle. */
MPITIME_HOT struct mpitime_comm_info *mpitime_comm_info_find(MPI_Comm comm)
{
    if (comm == MPI_COMM_WORLD) {
        return mpitime_world_info;
    }
    const struct mpitime_recent_comm *recent = mpitime_recent_comm_of(comm);
    mpitime_comm_lock();
    if (MPITIME_UNLIKELY(recent->comm != comm || !recent->info)) {
        mpitime_comm_make_recent(comm);
    }
    struct mpitime_comm_info *info = recent->info;
    if (info) {
        info->holders++;
    }
    mpitime_comm_unlock();
    return info;
}

MPITIME_HOT void mpitime_comm_info_release(struct mpitime_comm_info *info)
{
    if (info && info != mpitime_world_info) {
        mpitime_comm_lock();
        bool is_last = --info->holders == 0;
        mpitime_comm_unlock();
        if (MPITIME_UNLIKELY(is_last)) {
            mpitime_comm_info_free(info);
        }
    }
}

/* A peer's rank in MPI_COMM_WORLD; or MPI_UNDEFINED, also for a wildcard or a bad rank. */
MPITIME_HOT int mpitime_comm_world_rank(struct mpitime_comm_info *info, int peer)
{
    if (peer < 0 || peer >= info->peers.count) {
        return MPI_UNDEFINED;
    }
    if (info->is_like_world) {
        return peer;
    }
    int known = MPITIME_PEEK(info->known[peer]);
    return MPITIME_LIKELY(known > 0) ? known - 1 : mpitime_comm_look_up(info, peer);
}

#endif
