/* Counts each MPI call for its call site, and notes for whom it may have to wait. */
#ifndef MPITIME_MPI_SITES_INLINE_H
#define MPITIME_MPI_SITES_INLINE_H

#include "ompi/modules/sites/sites.h"
#include "ompi/modules/sites/stacks.h"

/* Returns the new count. */
MPITIME_HOT uint32_t mpitime_site_add_peer(struct mpitime_site_record *site, uint32_t count,
                                           int peer)
{
    for (uint32_t i = 0; i < MPITIME_MIN(count, (uint32_t)MPITIME_SITE_PEERS); i++) {
        if (site->peers[i] == peer) {
            return count;
        }
    }
    if (count < MPITIME_SITE_PEERS) {
        site->peers[count] = peer;
    }
    return count + 1;
}

MPITIME_HOT void mpitime_site_note_peers(struct mpitime_site_record *site,
                                         const struct mpitime_context *context)
{
    uint32_t count = 0;
    enum mpitime_awaits awaits = MPITIME_AWAITS_UNKNOWN;
    MPITIME_EACH_OPERATION (operation, context) {
        if (!operation->comm || !mpitime_operation_is_active(operation)) {
            continue;
        }
        if (mpitime_operation_is_collective(operation)) {
            awaits = operation->comm->is_whole_job && !context->takes_requests
                         ? MPITIME_AWAITS_JOB
                         : MPITIME_AWAITS_GROUP;
        } else if (operation->world_peer != MPI_UNDEFINED) {
            count = mpitime_site_add_peer(site, count, operation->world_peer);
        } else if (operation->peer == MPI_ANY_SOURCE) {
            awaits = MPITIME_AWAITS_ANY;
        }
    }
    site->peer_count = count;
    site->awaits = awaits;
}

MPITIME_HOT void mpitime_sites_start(struct mpitime_context *context, size_t slot)
{
    (void)slot;
    struct mpitime_sites_block *block = mpitime_own_sites;
    if (context->is_timed) {
        context->site = mpitime_site_find(context);
        struct mpitime_site_record *site = &block->at[context->site];
        site->start = context->start;
        mpitime_site_note_peers(site, context);
    }
    const struct mpitime_operation *first = context->operations;
    if (first && !context->takes_requests && mpitime_operation_is_collective(first)) {
        block->collectives += first->comm && first->comm->is_whole_job;
    }
}

MPITIME_HOT void mpitime_sites_done(struct mpitime_context *context, size_t slot)
{
    (void)slot;
    struct mpitime_sites_block *block = mpitime_own_sites;
    if (context->is_timed) {
        struct mpitime_site_record *site = &block->at[context->site];
        site->calls += context->calls;
        site->ticks += context->ticks;
        site->bytes += context->bytes;
    }
}

#endif
