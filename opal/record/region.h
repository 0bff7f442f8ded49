/* Entering and leaving regions. Every source of events goes through here.
 *
 * The hot path is the try functions. Their budget: one read of a clock each, and no
 * allocation, system call, lock or atomic operation. Whatever they decline goes to the functions
 * below them, which can do everything.
 */
#ifndef MPITIME_RECORD_REGION_H
#define MPITIME_RECORD_REGION_H

#include "opal/mca/timer/base/inline.h"
#include "opal/record/coarse.h"

/* A reader that sees a node as current sees its start. */
MPITIME_HOT void mpitime_node_open(struct mpitime_thread_tree *thread, uint32_t offset,
                                   uint64_t now)
{
    MPITIME_POKE(mpitime_thread_node(thread, offset)->start, now);
    MPITIME_PUBLISH(thread->stored.current, offset);
}

/* Counts a call of a node that has been taken off the stack. In that order, a reader may be one
 * call behind, but never counts one both as open and as done. Returns the ticks it added. */
MPITIME_HOT uint64_t mpitime_node_count(struct mpitime_thread_tree *thread,
                                        struct mpitime_node *node, uint64_t ticks)
{
    if (MPITIME_UNLIKELY(ticks > node->longest)) {
        if ((int64_t)ticks < 0) {
            MPITIME_POKE(thread->stored.steps_back, thread->stored.steps_back + 1);
            ticks = 0;
        }
        MPITIME_POKE(node->longest, MPITIME_MAX(ticks, node->longest));
    }
    if (MPITIME_UNLIKELY(ticks < node->shortest)) {
        MPITIME_POKE(node->shortest, ticks);
    }
    MPITIME_PUBLISH(node->total, node->total + ticks);
    MPITIME_PUBLISH(node->calls, node->calls + 1);
    return ticks;
}

MPITIME_HOT bool mpitime_thread_is_hot(const struct mpitime_thread_tree *thread)
{
    return MPITIME_LIKELY(MPITIME_PEEK(thread->slow_flags) == 0);
}

/* These need a tree that is on the hot path. The first is for an MPI call, and always reads the
 * timer. */
MPITIME_HOT bool mpitime_call_try_leave(struct mpitime_thread_tree *thread, uint32_t key)
{
    uint64_t now = mpitime_timer_read_inline();
    struct mpitime_node *node = mpitime_thread_node(thread, thread->stored.current);
    if (MPITIME_UNLIKELY(node->key != key)) {
        return false;
    }
    MPITIME_POKE(thread->stored.current, node->parent);
    MPITIME_POKE(node->is_phase, false);
    mpitime_node_count(thread, node, now - node->start);
    return true;
}

MPITIME_HOT bool mpitime_region_try_enter(struct mpitime_thread_tree *thread, uint32_t key)
{
    uint64_t path = mpitime_thread_path(thread->stored.current, key);
    if (path != thread->coarse.path) {
        uint32_t offset = mpitime_thread_find(thread, key);
        if (MPITIME_UNLIKELY(!offset)) {
            return false;
        }
        if (mpitime_thread_node(thread, offset)->clock != MPITIME_CLOCK_COARSE) {
            mpitime_node_open(thread, offset, mpitime_timer_read_inline());
            return true;
        }
        thread->coarse.path = path;
        thread->coarse.offset = offset;
    }
    mpitime_coarse_open(thread);
    return true;
}

MPITIME_HOT bool mpitime_region_try_leave(struct mpitime_thread_tree *thread, uint32_t key)
{
    if (thread->coarse.key == key) {
        mpitime_coarse_close(thread);
        return true;
    }
    struct mpitime_node *node = mpitime_thread_node(thread, thread->stored.current);
    if (!mpitime_call_try_leave(thread, key)) {
        return false;
    }
    if (MPITIME_UNLIKELY(node->calls % MPITIME_COARSE_AFTER == 0)) {
        mpitime_coarse_consider(thread, node);
    }
    return true;
}

/* Returns the node that counts the call, or null if none does; then there is nothing to leave.
 * A key of 0 is ignored here and below, and an excluded one is not counted. */
struct mpitime_node *mpitime_region_enter(uint32_t key);

/* Regions that are still open inside this one count up to now, and may end later. */
void mpitime_region_leave(uint32_t key);

/* The same as of an earlier moment, which any thread may have taken by mpitime_recorder_read(). */
void mpitime_region_leave_at(uint32_t key, uint64_t ticks);

/* Leaves all that this thread has open. `cause` is the key of what makes it so; 0 for its exit. */
void mpitime_region_leave_all(uint32_t cause);

/* Ends the phase that is open at this level, if any, and enters the next. */
void mpitime_region_next_phase(uint32_t key);

/* Ends the innermost phase, if any. */
void mpitime_region_end_phase(void);

/* `test` tells if the calling thread is certainly in no MPI call. One that is still open then was
 * left by longjmp, and is ended as taking no time. */
void mpitime_region_watch_calls(bool (*test)(void));

/* Whether this thread is in a callback or a signal handler, within a timed MPI call. */
bool mpitime_region_is_inside_call(void);

/* The kind of the innermost region that this thread has open; the user's if there is none. */
static inline enum mpitime_kind mpitime_innermost_kind(const struct mpitime_thread_tree *thread)
{
    return thread->base ? mpitime_key_kind(mpitime_thread_node(thread, thread->stored.current)->key)
                        : MPITIME_KIND_USER;
}

/* Whether that is an MPI call or a step in one, or else a wait. Needs a tree. */
static inline bool mpitime_thread_is_in_mpi(const struct mpitime_thread_tree *thread)
{
    return mpitime_key_kind(mpitime_thread_node(thread, thread->stored.current)->key) !=
           MPITIME_KIND_USER;
}

#endif
