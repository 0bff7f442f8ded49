/* Gives threads their lanes, and lanes their nodes. */
#include "opal/record/lane.h"
#include "opal/record/names.h"
#include "opal/record/region.h"
#include "opal/trace/events.h"

#include <pthread.h>

enum {
    FIRST_SLOTS = 256,
    SLOTS_A_NODE = 4 /* so sparse that the hot path's first probe nearly always hits */
};

static const struct mpitime_lane no_lane = {.detours = MPITIME_DETOUR_NO_LANE};

_Thread_local struct mpitime_lane *mpitime_thread_lane __attribute__((tls_model("initial-exec"))) =
    (struct mpitime_lane *)&no_lane;

static struct {
    pthread_key_t exit_key;
    uint32_t *last_link;
    uint32_t first_free;
} lanes;

void mpitime_lane_set_detour(struct mpitime_lane *lane, enum mpitime_detour detour, bool set)
{
    if (set) {
        __atomic_fetch_or(&lane->detours, detour, __ATOMIC_RELAXED);
    } else {
        __atomic_fetch_and(&lane->detours, ~(uint32_t)detour, __ATOMIC_RELAXED);
    }
}

struct mpitime_lane *mpitime_lane_after(const struct mpitime_lane *lane)
{
    uint32_t next = lane ? lane->next : mpitime_journal_header()->first_lane;
    return next ? mpitime_journal_at(next) : NULL;
}

static void insert(uint32_t *slots, uint32_t mask, uint32_t offset)
{
    const struct mpitime_node *node = mpitime_journal_at(offset);
    uint32_t slot = mpitime_lane_slot(node->parent, node->key);
    while (slots[slot & mask]) {
        slot++;
    }
    slots[slot & mask] = offset;
}

static bool resize(struct mpitime_lane *lane, uint32_t count)
{
    uint32_t *slots = mpitime_journal_allocate(count * sizeof *slots, MPITIME_CACHE_LINE);
    if (!slots) {
        return false;
    }
    for (uint32_t node = mpitime_lane_node(lane, lane->root)->next; node;
         node = mpitime_lane_node(lane, node)->next) {
        insert(slots, count - 1, node);
    }
    lane->slots = slots;
    lane->mask = count - 1;
    return true;
}

static uint32_t add_node(struct mpitime_lane *lane, uint32_t key)
{
    uint32_t slots = lane->mask + 1;
    struct mpitime_node *node = (lane->paths + 1) * SLOTS_A_NODE < slots || resize(lane, 2 * slots)
                                    ? mpitime_journal_allocate(sizeof *node, MPITIME_CACHE_LINE)
                                    : NULL;
    if (!node) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_MEMORY);
        return 0;
    }
    uint32_t offset = mpitime_journal_offset(node);
    node->shortest = UINT64_MAX;
    node->key = key;
    node->parent = lane->current;
    node->depth = (uint16_t)(mpitime_lane_node(lane, lane->current)->depth + 1);
    insert(lane->slots, lane->mask, offset);
    MPITIME_PUBLISH(mpitime_lane_node(lane, lane->last)->next, offset);
    lane->last = offset;
    lane->paths++;
    return offset;
}

uint32_t mpitime_lane_add(struct mpitime_lane *lane, uint32_t key)
{
    /* MPI's own top-level rows are few, and the report is wrong without MPI_Finalize. */
    enum mpitime_kind kind = mpitime_key_kind(key);
    bool always_kept =
        kind == MPITIME_KIND_RUNTIME || (kind == MPITIME_KIND_MPI && lane->current == lane->root);
    uint32_t offset = 0;
    if (mpitime_lane_node(lane, lane->current)->depth >= MPITIME_MOST_LEVELS) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_LEVELS);
    } else if (lane->paths >= MPITIME_MOST_PATHS + MPITIME_COUNT(lane->excess) && !always_kept) {
        mpitime_recorder_note_limit(MPITIME_LIMIT_PATHS);
    } else if (mpitime_recorder_lock()) {
        offset = add_node(lane, key);
        mpitime_recorder_unlock();
    }
    return offset;
}

static struct mpitime_lane *create_lane(void)
{
    struct mpitime_lane *lane = mpitime_journal_allocate(sizeof *lane, MPITIME_CACHE_LINE);
    struct mpitime_node *root = mpitime_journal_allocate(sizeof *root, MPITIME_CACHE_LINE);
    if (!lane || !root) {
        return NULL;
    }
    bool inlined = mpitime_recorder.calibration.timer == mpitime_timer_inlined;
    lane->detours = MPITIME_DETOUR_STALE | (inlined ? 0 : MPITIME_DETOUR_TIMER);
    lane->base = mpitime_journal_base;
    lane->root = lane->current = lane->last = mpitime_journal_offset(root);
    root->key = MPITIME_KEY_EXCLUDED; /* matches no end, not even one whose site has no key yet */
    if (!resize(lane, FIRST_SLOTS)) {
        return NULL;
    }
    lane->excess[0].node = add_node(lane, mpitime_name_excess(MPITIME_KIND_USER));
    lane->excess[1].node = add_node(lane, mpitime_name_excess(MPITIME_KIND_MPI));
    if (!lane->excess[0].node || !lane->excess[1].node) {
        return NULL;
    }
    mpitime_events_add_lane(lane);
    MPITIME_PUBLISH(*lanes.last_link, mpitime_journal_offset(lane));
    lanes.last_link = &lane->next;
    return lane;
}

static struct mpitime_lane *take_lane(void)
{
    struct mpitime_lane *lane = NULL;
    if (lanes.first_free) {
        lane = mpitime_journal_at(lanes.first_free);
        lanes.first_free = lane->next_free;
    } else {
        lane = create_lane();
    }
    if (lane) {
        pthread_setspecific(lanes.exit_key, lane);
        mpitime_thread_lane = lane;
    } else {
        mpitime_recorder_note_limit(MPITIME_LIMIT_MEMORY);
    }
    return lane;
}

static void release_lane(void *value)
{
    struct mpitime_lane *lane = value;
    if (lane != mpitime_thread_lane) {
        return; /* in a forked child */
    }
    mpitime_region_leave_all(0);
    lane->straggler_count = 0;
    lane->graft = 0;
    mpitime_lane_detach();
    /* The efficiencies are those of the thread that called MPI_Init, and of no successor. */
    if (!lane->called_init && mpitime_recorder_lock()) {
        lane->next_free = lanes.first_free;
        lanes.first_free = mpitime_journal_offset(lane);
        mpitime_recorder_unlock();
    }
}

/* Moves the start of everything that is open past the pauses that the lane has not yet seen. */
static void catch_up(struct mpitime_lane *lane)
{
    uint64_t missed = mpitime_journal_header()->pause.total - lane->pause.total;
    for (uint32_t open = lane->current; open != lane->root;) {
        struct mpitime_node *node = mpitime_lane_node(lane, open);
        node->start += missed;
        open = node->parent;
    }
    for (size_t i = 0; i < lane->straggler_count; i++) {
        lane->stragglers[i].cut += missed;
    }
    for (size_t i = 0; i < MPITIME_COUNT(lane->excess); i++) {
        lane->excess[i].start += missed;
    }
    lane->pause = mpitime_journal_header()->pause;
    mpitime_lane_set_detour(lane, MPITIME_DETOUR_PAUSED, lane->pause.paused);
    mpitime_lane_set_detour(lane, MPITIME_DETOUR_STALE, false);
}

struct mpitime_lane *mpitime_lane_get(void)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (!(MPITIME_PEEK(lane->detours) & (MPITIME_DETOUR_NO_LANE | MPITIME_DETOUR_STALE))) {
        return lane;
    }
    if (!MPITIME_ACQUIRE(mpitime_recorder.running) || !mpitime_recorder_lock()) {
        return NULL;
    }
    /* Past its first keys, pthread_setspecific allocates. */
    bool may_take = !mpitime_thread_is_impatient || lanes.exit_key < MPITIME_PLAIN_KEYS;
    lane = lane != &no_lane ? lane : may_take ? take_lane() : NULL;
    if (lane) {
        catch_up(lane);
    }
    mpitime_recorder_unlock();
    return lane;
}

int mpitime_lanes_start(void)
{
    lanes.last_link = &mpitime_journal_header()->first_lane;
    return pthread_key_create(&lanes.exit_key, release_lane);
}

void mpitime_lane_detach(void)
{
    mpitime_thread_lane = (struct mpitime_lane *)&no_lane;
}
