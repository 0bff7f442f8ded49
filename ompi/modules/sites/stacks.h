/* Tells the call sites of MPI calls apart by their stacks, and unwinds each only once. */
#ifndef MPITIME_MPI_SITES_STACKS_H
#define MPITIME_MPI_SITES_STACKS_H

#include "ompi/pmpi/observer.h"
#include "opal/modules/sites/blocks.h"

enum {
    MPITIME_RECENT_SITE_BITS = 7,
    MPITIME_RECENT_SITE_WAYS = 4 /* chains may differ only in their outer callers */
};

/* A chain that was found lately. */
struct mpitime_recent_site {
    _Alignas(MPITIME_CACHE_LINE) const struct mpitime_node *node;
    const void *frame;
    const uintptr_t *outermost; /* of the marks' places */
    uint32_t site;
    struct mpitime_site_marks marks;
};

#pragma GCC visibility push(hidden)

extern struct mpitime_recent_site mpitime_recent_sites[1 << MPITIME_RECENT_SITE_BITS]
                                                      [MPITIME_RECENT_SITE_WAYS];

/* Of this thread's own stack. A fiber's is elsewhere, and we don't know its size. */
extern _Thread_local struct mpitime_stack_bounds {
    const uintptr_t *bottom, *top;
    bool is_known;
} mpitime_own_stack __attribute__((tls_model("initial-exec")));

/* The entry of `ways` that it has made. That has no node if the site has no marks. */
const struct mpitime_recent_site *mpitime_site_follow(const struct mpitime_node *node,
                                                      const void *frame, const void *caller,
                                                      struct mpitime_recent_site *ways);

#pragma GCC visibility pop

/* Needs the observers' lock. The number of a timed call's site, which is added if it is new; 0 past
 * a limit. It also sets the context's marks. */
MPITIME_HOT uint32_t mpitime_site_find(struct mpitime_context *context)
{
    const struct mpitime_node *node = context->open.node;
    uint64_t key = (uintptr_t)context->frame + (uintptr_t)context->caller + (uintptr_t)node;
    struct mpitime_recent_site *ways =
        mpitime_recent_sites[key * MPITIME_HASH_FACTOR >> (64 - MPITIME_RECENT_SITE_BITS)];
    const struct mpitime_recent_site *recent = ways;
    while (MPITIME_UNLIKELY(recent->node != node || recent->frame != context->frame ||
                            (const uintptr_t *)context->frame <= mpitime_own_stack.bottom ||
                            recent->outermost >= mpitime_own_stack.top ||
                            !mpitime_site_marks_hold(&recent->marks))) {
        if (++recent == ways + MPITIME_RECENT_SITE_WAYS) {
            recent = mpitime_site_follow(node, context->frame, context->caller, ways);
            break;
        }
    }
    context->marks = recent->node ? &recent->marks : NULL;
    return recent->site;
}

#endif
