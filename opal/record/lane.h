/* A lane is the call tree of one thread. When the thread exits, a later one takes it over.
 *
 * Only its thread writes to a lane, except for `detours`. Its nodes are added under the recorder's
 * lock, and their figures can be read at any time.
 *
 * A lane up to its ghosts is part of the journal's format.
 */
#ifndef MPITIME_RECORD_LANE_H
#define MPITIME_RECORD_LANE_H

#include "opal/record/journal.h"
#include "opal/record/recorder.h"
#include "opal/util/hash.h"

/* Reasons to leave the hot path, which tests for all of them at once. */
enum mpitime_detour {
    MPITIME_DETOUR_NO_LANE = 1,
    MPITIME_DETOUR_TIMER = 2, /* the timer is not the inlined one */
    MPITIME_DETOUR_STALE = 4, /* the pause has changed since the lane last looked */
    MPITIME_DETOUR_PAUSED = 8,
    MPITIME_DETOUR_EXCESS = 16,
    MPITIME_DETOUR_COUNTERS = 32,
    MPITIME_DETOUR_TRACE = 64
};

enum {
    MPITIME_MOST_STRAGGLERS = 64,
    MPITIME_MOST_GHOSTS = 16,
    MPITIME_RECENT_NAME_BITS = 8,
    MPITIME_PLAIN_KEYS = 32
};

/* A call that was still open when its parent ended. It has been counted up to then, and gets the
 * rest if its own end comes. */
struct mpitime_straggler {
    uint32_t node;
    uint32_t calls;   /* of the node, with this one; the low bits */
    uint64_t counted; /* ticks */
    uint64_t cut;     /* when */
    uint64_t shortest_before;
};

/* An excluded region that is open. It has no node, but phases still begin and end by its level. */
struct mpitime_ghost {
    uint32_t key, parent;
    uint64_t parent_calls; /* if that has changed, the parent has ended, and so has this */
    bool is_phase;
};

/* Calls past a limit get no nodes; they are only counted in and out. */
struct mpitime_excess {
    uint32_t node;
    uint64_t depth;
    uint64_t start;
    uint64_t keys; /* a bit for each hash of a key that has been entered */
};

struct mpitime_lane {
    /* The hot path touches only these. The pointers are shortcuts, of no use to another process. */
    uint32_t detours;
    uint32_t current; /* the innermost open node, or `root` */
    uint32_t mask;    /* of `slots` */
    char *base;
    uint32_t *slots; /* nodes, by parent and key; open addressing, at most a quarter full */

    uint32_t next; /* of all lanes */
    uint32_t root; /* a node that stands for the thread, and starts the list of its nodes */
    uint32_t last;
    uint32_t paths;
    uint32_t next_free;
    bool called_init;
    uint64_t steps_back;
    struct mpitime_pause pause; /* as the lane last saw it; the starts of open calls allow for it */
    struct mpitime_excess excess[2]; /* the user's regions, and the rest */
    uint32_t ghost_count;
    struct mpitime_ghost ghosts[MPITIME_MOST_GHOSTS];
    uint32_t
        recent_names[1 << MPITIME_RECENT_NAME_BITS]; /* keys, by the address of a run-time name */
    uint32_t graft;               /* the key of the one that an OpenMP worker is in, or 0 */
    uint32_t forked_at, fork_key; /* the node at which it last started a team, and its graft */
    uint32_t straggler_count;
    struct mpitime_straggler stragglers[MPITIME_MOST_STRAGGLERS];
    struct mpitime_track *track;     /* null unless there is to be a timeline */
    struct mpitime_tallies *tallies; /* null unless counters are read */
};

/* Starts at a constant lane that sends everything to the slow path. Initial-exec makes it one load;
 * we keep to this one pointer, since more such state can make a late dlopen fail. */
extern _Thread_local struct mpitime_lane *mpitime_thread_lane
    __attribute__((tls_model("initial-exec")));

static inline struct mpitime_node *mpitime_lane_node(const struct mpitime_lane *lane,
                                                     uint32_t offset)
{
    return (struct mpitime_node *)(void *)(lane->base + offset);
}

static inline uint32_t mpitime_lane_slot(uint32_t parent, uint32_t key)
{
    return (uint32_t)(((uint64_t)parent << 32 | key) * MPITIME_HASH_FACTOR >> 40);
}

/* A plain product spreads the elements of an array of names evenly, where a hash would let some
 * meet. */
static inline uint32_t *mpitime_lane_recent_name(struct mpitime_lane *lane, const char *name)
{
    return &lane->recent_names[(uintptr_t)name * MPITIME_HASH_FACTOR >>
                               (64 - MPITIME_RECENT_NAME_BITS)];
}

/* The offset of the current node's child with this key, or 0. */
static inline uint32_t mpitime_lane_find(const struct mpitime_lane *lane, uint32_t key)
{
    uint32_t parent = lane->current;
    for (uint32_t slot = mpitime_lane_slot(parent, key);; slot++) {
        uint32_t offset = lane->slots[slot & lane->mask];
        const struct mpitime_node *node = mpitime_lane_node(lane, offset);
        if (MPITIME_LIKELY(node->key == key && node->parent == parent) || !offset) {
            return offset;
        }
    }
}

/* Needs the recorder's lock. */
int mpitime_lanes_start(void);

/* The calling thread's lane, with the pause up to date; or null if it can't have one. */
struct mpitime_lane *mpitime_lane_get(void);

/* Adds a child to the current node. Returns its offset, or 0 past a limit. */
uint32_t mpitime_lane_add(struct mpitime_lane *lane, uint32_t key);

/* The first lane after null, and null after the last. Needs the recorder's lock. */
struct mpitime_lane *mpitime_lane_after(const struct mpitime_lane *lane);

void mpitime_lane_set_detour(struct mpitime_lane *lane, enum mpitime_detour detour, bool set);

/* In a forked child: takes the thread off its lane. */
void mpitime_lane_detach(void);

#endif
