/* Tells the call sites of MPI calls apart by their stacks, and unwinds each only once. */
#ifndef MPITIME_MPI_SITES_STACKS_H
#define MPITIME_MPI_SITES_STACKS_H

#include "ompi/pmpi/observer.h"
#include "opal/modules/sites/blocks.h"

enum {
    MPITIME_RECENT_SITE_BITS = 8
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

extern struct mpitime_recent_site mpitime_recent_sites[1 << MPITIME_RECENT_SITE_BITS];

/* Of this thread's own stack. A fiber's is elsewhere, and we don't know its size. */
extern _Thread_local struct mpitime_stack_bounds {
    const uintptr_t *bottom, *top;
    bool is_known;
} mpitime_own_stack __attribute__((tls_model("initial-exec")));

/* Returns the site. If it has marks, it goes into `recent`; else that has no node afterwards. */
uint32_t mpitime_site_follow(const struct mpitime_node *node, const void *frame, const void *caller,
                             struct mpitime_recent_site *recent);

#pragma GCC visibility pop

/* Needs the observers' lock. The number of a timed call's site, which is added if it is new; 0 past
 * a limit. It also sets the context's marks. */
MPITIME_HOT uint32_t mpitime_site_find(struct mpitime_context *context)
{
    const struct mpitime_node *node = context->open.node;
    uint64_t key = (uintptr_t)context->frame + (uintptr_t)context->caller + (uintptr_t)node;
    struct mpitime_recent_site *recent =
        &mpitime_recent_sites[key * MPITIME_HASH_FACTOR >> (64 - MPITIME_RECENT_SITE_BITS)];
    const struct mpitime_site_marks *marks = &recent->marks;
    if (MPITIME_LIKELY(recent->node == node && recent->frame == context->frame &&
                       (const uintptr_t *)context->frame > mpitime_own_stack.bottom &&
                       recent->outermost < mpitime_own_stack.top &&
                       mpitime_site_marks_hold(marks))) {
        context->marks = marks;
        return recent->site;
    }
    uint32_t site = mpitime_site_follow(node, context->frame, context->caller, recent);
    context->marks = recent->node ? marks : NULL;
    return site;
}

#endif
