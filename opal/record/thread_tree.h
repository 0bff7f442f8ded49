/* The call tree of one thread. When the thread exits, a later one takes it over.
 *
 * Only its thread writes to it, except for `slow_flags`. Its nodes are added under the
 * recorder's lock, and their figures can be read at any time.
 */
#ifndef MPITIME_RECORD_THREAD_TREE_H
#define MPITIME_RECORD_THREAD_TREE_H

#include "opal/journal/own.h"
#include "opal/record/module.h"
#include "opal/record/recorder.h"
#include "opal/util/hash.h"

#include <time.h>

/* Reasons to leave the hot path, which tests for all of them at once. */
enum mpitime_slow_flag {
    MPITIME_SLOW_NO_TREE = 1,
    MPITIME_SLOW_TIMER = 2, /* the timer is not the inlined one */
    MPITIME_SLOW_STALE = 4, /* the pause has changed since the thread last looked */
    MPITIME_SLOW_PAUSED = 8,
    MPITIME_SLOW_EXCESS = 16,
    MPITIME_SLOW_FOLLOWED = 32, /* a module must see every call */
    MPITIME_SLOW_IN_TEAM = 64   /* of OpenMP, so a module must see its MPI calls */
};

enum {
    MPITIME_MOST_MISNESTED = 64,
    MPITIME_MOST_EXCLUDED = 16,
    MPITIME_RECENT_NAME_BITS = 8,
    MPITIME_PLAIN_KEYS = 32
};

/* A call that was still open when its parent ended. It has been counted up to then, and gets the
 * rest if its own end comes. */
struct mpitime_misnested_call {
    uint32_t node;
    uint32_t calls;   /* of the node, with this one; the low bits */
    uint64_t counted; /* ticks */
    uint64_t cut;     /* when */
    uint64_t shortest_before;
};

/* An excluded region that is open. It has no node, but phases still begin and end by its level. */
struct mpitime_excluded_region {
    uint32_t key, parent;
    uint64_t parent_calls; /* if that has changed, the parent has ended, and so has this */
    bool is_phase;
};

/* It lies in the journal's memory, but only `stored` is part of the format. */
struct mpitime_thread_tree {
    /* The hot path touches only these, `coarse` and `stored.current`. */
    uint32_t slow_flags;
    uint32_t mask; /* of `slots` */
    char *base;
    uint32_t *slots; /* nodes, by parent and key; open addressing, at most a quarter full */

    struct {
        uint32_t key; /* of the open call if that is timed by the coarse clock; else one that no
                         call has */
        volatile bool is_reading; /* that clock */
        uint64_t path;   /* of the latest node that was timed by it, if it still is; or 0 */
        uint32_t offset; /* of that node */
        struct timespec now, seen;
        uint64_t ticks; /* the timer's reading, when that was first seen */
    } coarse;

    struct mpitime_thread_record stored;

    uint64_t polled; /* when its latest MPI call ended, if that was a poll that failed; or 0 */
    uint64_t polls;  /* in a row, with nothing in between */

    uint32_t recent_calls[64]; /* nodes of MPI calls that are in no other, by the call's number */

    uint32_t last; /* node */
    uint32_t paths;
    struct mpitime_thread_tree *next_free;
    uint64_t excess_keys[2]; /* a bit for each hash of a key that has been entered */
    uint32_t excluded_count;
    struct mpitime_excluded_region excluded[MPITIME_MOST_EXCLUDED];
    uint32_t
        recent_names[1 << MPITIME_RECENT_NAME_BITS]; /* keys, by the address of a run-time name */
    uint32_t openmp_parent; /* the key of the one that an OpenMP worker is in, or 0 */
    uint32_t forked_at,
        fork_key; /* the node at which it last started a team, and its OpenMP parent */
    uint32_t misnested_count;
    struct mpitime_misnested_call misnested[MPITIME_MOST_MISNESTED];
    void *modules[MPITIME_MODULE_COUNT]; /* for each, whatever it keeps for the thread */
};

/* Starts at a constant tree that sends everything to the slow path. Initial-exec makes it
 * one load; we keep such state to a few words, since more can make a late dlopen fail. */
extern _Thread_local struct mpitime_thread_tree *mpitime_own_tree
    __attribute__((tls_model("initial-exec")));

static inline struct mpitime_node *mpitime_thread_node(const struct mpitime_thread_tree *thread,
                                                       uint32_t offset)
{
    return (struct mpitime_node *)(void *)(thread->base + offset);
}

/* Tells a node from the others of its tree. */
static inline uint64_t mpitime_thread_path(uint32_t parent, uint32_t key)
{
    return (uint64_t)parent << 32 | key;
}

static inline uint32_t mpitime_thread_slot(uint32_t parent, uint32_t key)
{
    return (uint32_t)(mpitime_thread_path(parent, key) * MPITIME_HASH_FACTOR >> 40);
}

/* A plain product spreads the elements of an array of names evenly, where a hash would let some
 * meet. */
static inline uint32_t *mpitime_thread_recent_name(struct mpitime_thread_tree *thread,
                                                   const char *name)
{
    return &thread->recent_names[(uintptr_t)name * MPITIME_HASH_FACTOR >>
                                 (64 - MPITIME_RECENT_NAME_BITS)];
}

/* The offset of the current node's child with this key, or 0. */
static inline uint32_t mpitime_thread_find(const struct mpitime_thread_tree *thread, uint32_t key)
{
    uint32_t parent = thread->stored.current;
    for (uint32_t slot = mpitime_thread_slot(parent, key);; slot++) {
        uint32_t offset = thread->slots[slot & thread->mask];
        const struct mpitime_node *node = mpitime_thread_node(thread, offset);
        if (MPITIME_LIKELY(node->key == key && node->parent == parent) || !offset) {
            return offset;
        }
    }
}

/* Needs the recorder's lock. */
int mpitime_thread_trees_start(void);

/* The calling thread's tree, with the pause up to date; or null if it can't have one. */
struct mpitime_thread_tree *mpitime_thread_tree_get(void);

/* Adds a child to the current node. Returns its offset, or 0 past a limit. */
uint32_t mpitime_thread_add(struct mpitime_thread_tree *thread, uint32_t key);

/* The first tree after null, and null after the last. Needs the recorder's lock. */
struct mpitime_thread_tree *mpitime_thread_after(const struct mpitime_thread_tree *thread);

void mpitime_thread_set_slow_flag(struct mpitime_thread_tree *thread,
                                  enum mpitime_slow_flag slow_flag, bool set);

/* In a forked child: takes the thread off its tree. */
void mpitime_thread_detach(void);

#endif
