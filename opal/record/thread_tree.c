/* Gives threads their call trees, and the trees their nodes. */
#include "opal/record/thread_tree.h"
#include "opal/record/names.h"
#include "opal/record/region.h"

#include <pthread.h>

enum {
    FIRST_SLOTS = 256,
    SLOTS_A_NODE = 4 /* so sparse that the hot path's first probe nearly always hits */
};

static const struct mpitime_thread_tree no_tree = {.slow_flags = MPITIME_SLOW_NO_TREE,
                                                   .coarse.key = MPITIME_KEY_EXCLUDED};

_Thread_local struct mpitime_thread_tree *mpitime_own_tree
    __attribute__((tls_model("initial-exec"))) = (struct mpitime_thread_tree *)&no_tree;

static struct {
    pthread_key_t exit_key;
    uint32_t *last_link;
    struct mpitime_thread_tree *first_free;
} threads;

void mpitime_thread_set_slow_flag(struct mpitime_thread_tree *thread,
                                  enum mpitime_slow_flag slow_flag, bool set)
{
    if (set) {
        __atomic_fetch_or(&thread->slow_flags, slow_flag, __ATOMIC_RELAXED);
    } else {
        __atomic_fetch_and(&thread->slow_flags, ~(uint32_t)slow_flag, __ATOMIC_RELAXED);
    }
}

struct mpitime_thread_tree *mpitime_thread_after(const struct mpitime_thread_tree *thread)
{
    uint32_t next = thread ? thread->stored.next : mpitime_journal_header()->first_tree;
    return next ? mpitime_journal_at(next - (uint32_t)offsetof(struct mpitime_thread_tree, stored))
                : NULL;
}

static void insert(uint32_t *slots, uint32_t mask, uint32_t offset)
{
    const struct mpitime_node *node = mpitime_journal_at(offset);
    uint32_t slot = mpitime_thread_slot(node->parent, node->key);
    while (slots[slot & mask]) {
        slot++;
    }
    slots[slot & mask] = offset;
}

static bool resize(struct mpitime_thread_tree *thread, uint32_t count)
{
    uint32_t *slots = mpitime_journal_allocate(count * sizeof *slots, MPITIME_CACHE_LINE);
    if (!slots) {
        return false;
    }
    for (uint32_t node = mpitime_thread_node(thread, thread->stored.root)->next; node;
         node = mpitime_thread_node(thread, node)->next) {
        insert(slots, count - 1, node);
    }
    thread->slots = slots;
    thread->mask = count - 1;
    return true;
}

static uint32_t add_node(struct mpitime_thread_tree *thread, uint32_t key)
{
    uint32_t slots = thread->mask + 1;
    struct mpitime_node *node =
        (thread->paths + 1) * SLOTS_A_NODE < slots || resize(thread, 2 * slots)
            ? mpitime_journal_allocate(sizeof *node, MPITIME_CACHE_LINE)
            : NULL;
    if (!node) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_MEMORY);
        return 0;
    }
    uint32_t offset = mpitime_journal_offset(node);
    node->shortest = UINT64_MAX;
    node->key = key;
    node->parent = thread->stored.current;
    node->depth = (uint16_t)(mpitime_thread_node(thread, thread->stored.current)->depth + 1);
    insert(thread->slots, thread->mask, offset);
    MPITIME_PUBLISH(mpitime_thread_node(thread, thread->last)->next, offset);
    thread->last = offset;
    thread->paths++;
    return offset;
}

uint32_t mpitime_thread_add(struct mpitime_thread_tree *thread, uint32_t key)
{
    /* MPI's own top-level rows are few, and the report is wrong without MPI_Finalize. */
    enum mpitime_kind kind = mpitime_key_kind(key);
    bool always_kept = kind == MPITIME_KIND_RUNTIME ||
                       (kind == MPITIME_KIND_MPI && thread->stored.current == thread->stored.root);
    uint32_t offset = 0;
    struct mpitime_node *parent = mpitime_thread_node(thread, thread->stored.current);
    mpitime_coarse_end(thread, parent); /* a parent's time is exact */
    if (parent->depth >= MPITIME_MOST_LEVELS) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_LEVELS);
    } else if (thread->paths >= MPITIME_MOST_PATHS + MPITIME_COUNT(thread->stored.excess) &&
               !always_kept) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_PATHS);
    } else if (mpitime_recorder_lock()) {
        offset = add_node(thread, key);
        mpitime_recorder_unlock();
    }
    return offset;
}

static struct mpitime_thread_tree *create_tree(void)
{
    struct mpitime_thread_tree *thread =
        mpitime_journal_allocate(sizeof *thread, MPITIME_CACHE_LINE);
    struct mpitime_node *root = mpitime_journal_allocate(sizeof *root, MPITIME_CACHE_LINE);
    if (!thread || !root) {
        return NULL;
    }
    bool inlined = mpitime_recorder.calibration.timer == mpitime_timer_inlined;
    thread->slow_flags = MPITIME_SLOW_STALE | (inlined ? 0 : MPITIME_SLOW_TIMER);
    thread->base = mpitime_journal_base;
    thread->stored.root = thread->stored.current = thread->last = mpitime_journal_offset(root);
    root->key = MPITIME_KEY_EXCLUDED; /* matches no end, not even one whose site has no key yet */
    thread->coarse.key = MPITIME_KEY_EXCLUDED;
    if (!resize(thread, FIRST_SLOTS)) {
        return NULL;
    }
    thread->stored.excess[0].node = add_node(thread, mpitime_name_excess(MPITIME_KIND_USER));
    thread->stored.excess[1].node = add_node(thread, mpitime_name_excess(MPITIME_KIND_MPI));
    if (!thread->stored.excess[0].node || !thread->stored.excess[1].node) {
        return NULL;
    }
    MPITIME_MODULES_CALL(mpitime_followers, tree_start, thread)
    MPITIME_PUBLISH(*threads.last_link, mpitime_journal_offset(&thread->stored));
    threads.last_link = &thread->stored.next;
    return thread;
}

static struct mpitime_thread_tree *take_tree(void)
{
    struct mpitime_thread_tree *thread = NULL;
    if (threads.first_free) {
        thread = threads.first_free;
        threads.first_free = thread->next_free;
    } else {
        thread = create_tree();
    }
    if (thread) {
        pthread_setspecific(threads.exit_key, thread);
        mpitime_own_tree = thread;
    } else {
        mpitime_recorder_note_limit(MPITIME_LIMIT_MEMORY);
    }
    return thread;
}

static void release_tree(void *value)
{
    struct mpitime_thread_tree *thread = value;
    if (thread != mpitime_own_tree) {
        return; /* in a forked child */
    }
    mpitime_region_leave_all(0);
    MPITIME_MODULES_CALL(mpitime_followers, tree_release, thread)
    thread->misnested_count = 0;
    thread->openmp_parent = 0;
    mpitime_thread_detach();
    /* The efficiencies are those of the thread that called MPI_Init, and of no successor. */
    if (!thread->stored.called_init && mpitime_recorder_lock()) {
        thread->next_free = threads.first_free;
        threads.first_free = thread;
        mpitime_recorder_unlock();
    }
}

/* Moves the start of everything that is open past the pauses that the thread has not yet seen.
 */
static void catch_up(struct mpitime_thread_tree *thread)
{
    uint64_t missed = mpitime_journal_header()->pause.total - thread->stored.pause.total;
    for (uint32_t open = thread->stored.current; open != thread->stored.root;) {
        struct mpitime_node *node = mpitime_thread_node(thread, open);
        node->start += missed;
        open = node->parent;
    }
    for (size_t i = 0; i < thread->misnested_count; i++) {
        thread->misnested[i].cut += missed;
    }
    for (size_t i = 0; i < MPITIME_COUNT(thread->stored.excess); i++) {
        thread->stored.excess[i].start += missed;
    }
    thread->stored.pause = mpitime_journal_header()->pause;
    mpitime_thread_set_slow_flag(thread, MPITIME_SLOW_PAUSED, thread->stored.pause.paused);
    mpitime_thread_set_slow_flag(thread, MPITIME_SLOW_STALE, false);
}

struct mpitime_thread_tree *mpitime_thread_tree_get(void)
{
    struct mpitime_thread_tree *thread = mpitime_own_tree;
    struct mpitime_node *coarse =
        thread->coarse.key != MPITIME_KEY_EXCLUDED ? mpitime_coarse_settle(thread) : NULL;
    if (!(MPITIME_PEEK(thread->slow_flags) & (MPITIME_SLOW_NO_TREE | MPITIME_SLOW_STALE))) {
        return thread;
    }
    if (!MPITIME_ACQUIRE(mpitime_recorder.running) || !mpitime_recorder_lock()) {
        return NULL;
    }
    /* Past its first keys, pthread_setspecific allocates. */
    bool may_take = !mpitime_thread_must_not_block || threads.exit_key < MPITIME_PLAIN_KEYS;
    thread = thread != &no_tree ? thread : may_take ? take_tree() : NULL;
    if (thread) {
        catch_up(thread);
    }
    if (thread && coarse) { /* its start is rough, and may now lie after a pause */
        uint64_t now =
            thread->stored.pause.paused ? thread->stored.pause.since - 1 : mpitime_recorder_read();
        coarse->start = MPITIME_MIN(coarse->start, now);
    }
    mpitime_recorder_unlock();
    return thread;
}

int mpitime_thread_trees_start(void)
{
    threads.last_link = &mpitime_journal_header()->first_tree;
    return pthread_key_create(&threads.exit_key, release_tree);
}

void mpitime_thread_detach(void)
{
    mpitime_own_tree = (struct mpitime_thread_tree *)&no_tree;
}
