/* The one body that every MPI wrapper has. */
#ifndef MPITIME_PMPI_WRAPPER_H
#define MPITIME_PMPI_WRAPPER_H

#include "ompi/pmpi/backend.h"
#include "opal/interpose/imports.h"
#include "opal/record/region.h"

#include <mpi.h>

struct mpitime_wrapper {
    const char *row; /* null, as all else, for a call that this MPI lacks */
    mpitime_function *function;
    mpitime_function *observed; /* in its place if there are observers */
    bool always;                /* it keeps state, so it stays even when its call is not timed */
};

struct mpitime_binding {
    mpitime_function *next;
    uint32_t key;
    uint32_t hot_key; /* `key`, or 0 to keep the call off the hot path */
};

/* Hidden, so that the hot path reaches these without the GOT. */
#pragma GCC visibility push(hidden)

extern const struct mpitime_wrapper mpitime_wrappers[MPITIME_CALL_COUNT];
extern struct mpitime_binding mpitime_bindings[MPITIME_CALL_COUNT];

/* The wrapper of a common call, in place of `observed`. Null for other calls, or other observers
 * than it has inlined. */
mpitime_function *mpitime_common_wrapper(enum mpitime_call call);

/* Puts our wrappers in front of `functions`. */
void mpitime_wrappers_bind(mpitime_function *functions[MPITIME_CALL_COUNT]);

struct mpitime_node *mpitime_call_enter_slowly(enum mpitime_call call, const void *caller);

/* Leads calls to the wrappers by rewriting import slots: those that go past the entry library, and
 * with `everywhere`, those that lead to it too. With full detail, also in objects that come later.
 */
void mpitime_wrappers_rebind(bool everywhere);

/* Warns of objects whose MPI calls have not reached the wrappers. Returns whether there are any, or
 * a gap has been noted. */
bool mpitime_wrappers_find_gaps(struct mpitime_buffer *warnings);

/* Adds a warning that some calls are not timed. */
void mpitime_wrappers_note_gap(const char *warning);

/* Whether the call that returns to `caller` is one that MPI makes for itself. */
bool mpitime_call_is_internal(enum mpitime_call call, const void *caller);

/* Whether the program's code that has called us is certainly not running within a wrapper. */
bool mpitime_stack_lacks_wrapper(void);

/* Whether any frame is in MPI's library. */
bool mpitime_stack_has_mpi(void);

/* The return address of the thread's latest call, which its wrapper can't see behind the layers.
 * Null under other timers. */
extern _Thread_local const void *mpitime_counted_caller __attribute__((tls_model("initial-exec")));

/* Under a timer of instructions, puts a layer on each side of the wrappers that have just been
 * bound: in `functions`, and in their bindings. Under any other it does nothing. */
void mpitime_counted_bind(mpitime_function *functions[MPITIME_CALL_COUNT]);

int mpitime_wrap_Init(int *argc, char ***argv);
int mpitime_wrap_Init_thread(int *argc, char ***argv, int required, int *provided);
int mpitime_wrap_Finalize(void);
int mpitime_wrap_Abort(MPI_Comm comm, int status);
int mpitime_wrap_Pcontrol(int level, void *first, void *second, void *third, void *fourth,
                          void *fifth);

#pragma GCC visibility pop

struct mpitime_open_call {
    enum mpitime_call call;
    struct mpitime_node *node; /* null if the call is not being timed */
};

/* Null if the call needs the slow path. */
MPITIME_HOT struct mpitime_node *mpitime_call_enter_quickly(enum mpitime_call call)
{
    struct mpitime_thread_tree *thread = mpitime_own_tree;
    if (!mpitime_thread_is_hot(thread)) {
        return NULL;
    }
    uint32_t key = mpitime_bindings[call].hot_key;
    uint32_t *recent = &thread->recent_calls[call % MPITIME_COUNT(thread->recent_calls)];
    uint32_t offset = *recent;
    struct mpitime_node *node = mpitime_thread_node(thread, offset);
    if (MPITIME_UNLIKELY(node->key != key || node->parent != thread->stored.current)) {
        offset = *recent = mpitime_thread_is_in_mpi(thread) ? 0 : mpitime_thread_find(thread, key);
        node = mpitime_thread_node(thread, offset);
    }
    if (MPITIME_UNLIKELY(!offset)) {
        return NULL;
    }
    mpitime_node_open(thread, offset, mpitime_timer_read_inline());
    return node;
}

MPITIME_HOT struct mpitime_node *mpitime_call_enter(enum mpitime_call call, const void *caller)
{
    struct mpitime_node *node = mpitime_call_enter_quickly(call);
    return MPITIME_LIKELY(node) ? node : mpitime_call_enter_slowly(call, caller);
}

MPITIME_HOT void mpitime_call_leave(const struct mpitime_open_call *open)
{
    struct mpitime_thread_tree *thread = mpitime_own_tree;
    if (MPITIME_LIKELY(open->node) &&
        (!mpitime_thread_is_hot(thread) ||
         !mpitime_call_try_leave(thread, mpitime_bindings[open->call].key))) {
        mpitime_region_leave(mpitime_bindings[open->call].key);
    }
}

/* The same for a call that has a node of its own. Returns the ticks that it has added to that. */
MPITIME_HOT uint64_t mpitime_call_close(const struct mpitime_open_call *open)
{
    struct mpitime_thread_tree *thread = mpitime_own_tree;
    struct mpitime_node *node = open->node;
    if (mpitime_thread_is_hot(thread) &&
        MPITIME_LIKELY(mpitime_thread_node(thread, thread->stored.current) == node)) {
        uint64_t now = mpitime_timer_read_inline();
        MPITIME_POKE(thread->stored.current, node->parent);
        return mpitime_node_count(thread, node, now - node->start);
    }
    uint64_t before = node->total;
    mpitime_region_leave(mpitime_bindings[open->call].key);
    return node->total - before;
}

MPITIME_HOT void mpitime_call_sent(struct mpitime_node *node, uint64_t bytes)
{
    MPITIME_POKE(node->bytes, node->bytes + bytes);
}

#define MPITIME_NEXT(name) ((__typeof__(PMPI_##name) *)mpitime_bindings[MPITIME_CALL_##name].next)

/* Declares `result`, and `node` if the call was counted. The call is left by a cleanup, so that an
 * error handler which throws, or a cancelled thread, leaves it too. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments come in their own */
#define MPITIME_TIME_CALL(name, arguments)                                                         \
    struct mpitime_node *node =                                                                    \
        mpitime_call_enter(MPITIME_CALL_##name, __builtin_return_address(0));                      \
    int result;                                                                                    \
    do {                                                                                           \
        __attribute__((cleanup(mpitime_call_leave), unused))                                       \
        const struct mpitime_open_call open = {MPITIME_CALL_##name, node};                         \
        result = MPITIME_NEXT(name) arguments;                                                     \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#define MPITIME_CHECK_SIGNATURE(name, function)                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(PMPI_##name), __typeof__(function)),    \
                   "calls.table and mpi.h disagree on MPI_" #name)

#endif
