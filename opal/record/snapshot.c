/* Turns the lanes into a profile. */
#include "opal/record/snapshot.h"
#include "opal/record/lane.h"

#include <stdlib.h>

/* A copy of a node, and what follows from the nodes around it. Times are in ticks. */
struct entry {
    uint32_t offset, key;
    uint32_t parent, top; /* entries */
    uint32_t path;        /* in the profile; MPITIME_NONE if it was never counted */
    bool within_mpi;
    uint64_t total, calls, shortest, longest, extra;
    uint64_t children;
    uint64_t mpi, lifecycle; /* anywhere below a top-level entry */
};

struct copy {
    struct entry *entries; /* the root's first; offsets rise */
    uint32_t count;
};

static struct entry *entry_at(const struct copy *copy, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = copy->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(copy->entries[middle].offset <= offset ? &low : &high) = middle;
    }
    return &copy->entries[low];
}

static void copy_nodes(const struct mpitime_lane *lane, struct copy *copy)
{
    for (uint32_t offset = lane->root; offset;) {
        const struct mpitime_node *node = mpitime_lane_node(lane, offset);
        struct entry *entry = &copy->entries[copy->count];
        *entry = (struct entry){.offset = offset, .key = node->key, .path = MPITIME_NONE};
        entry->calls = MPITIME_ACQUIRE(node->calls);
        entry->total = MPITIME_ACQUIRE(node->total);
        entry->shortest = MPITIME_PEEK(node->shortest);
        entry->longest = MPITIME_PEEK(node->longest);
        entry->extra = MPITIME_PEEK(node->bytes);
        entry->parent = (uint32_t)(entry_at(copy, node->parent) - copy->entries);
        entry->top = entry->parent ? copy->entries[entry->parent].top : copy->count;
        copy->count++;
        offset = node->next;
    }
}

/* The ticks of a call that has been open since `start`, or -1 if all of it lies in a pause. */
static int64_t open_ticks(const struct mpitime_lane *lane, uint64_t start, uint64_t now)
{
    /* The lane's starts allow for the pauses that it has seen. */
    int64_t ticks = (int64_t)(now + lane->pause.total - start);
    return ticks > 0 ? ticks : mpitime_recorder.pause.paused ? -1 : 0;
}

static void count_open_call(struct entry *entry, int64_t ticks)
{
    if (ticks >= 0) {
        entry->calls++;
        entry->total += (uint64_t)ticks;
        entry->shortest = MPITIME_MIN(entry->shortest, (uint64_t)ticks);
        entry->longest = MPITIME_MAX(entry->longest, (uint64_t)ticks);
    }
}

static void count_open_calls(const struct mpitime_lane *lane, struct copy *copy, uint64_t now)
{
    for (uint32_t open = MPITIME_ACQUIRE(lane->current); open != lane->root;) {
        const struct mpitime_node *node = mpitime_lane_node(lane, open);
        count_open_call(entry_at(copy, open), open_ticks(lane, MPITIME_PEEK(node->start), now));
        open = node->parent;
    }
    for (size_t i = 0; i < MPITIME_COUNT(lane->excess); i++) {
        const struct mpitime_excess *excess = &lane->excess[i];
        if (MPITIME_PEEK(excess->depth) > 0) {
            count_open_call(entry_at(copy, excess->node),
                            open_ticks(lane, MPITIME_PEEK(excess->start), now));
        }
    }
}

/* Works out what each entry's time means to its parent, to its top-level region and to the lane. */
static void sum_up(struct copy *copy)
{
    struct entry *root = &copy->entries[0];
    for (struct entry *entry = root + 1; entry < root + copy->count; entry++) {
        struct entry *parent = &copy->entries[entry->parent];
        bool is_user = mpitime_key_kind(entry->key) == MPITIME_KIND_USER;
        parent->children += entry->total - (is_user ? MPITIME_MIN(entry->extra, entry->total) : 0);
        entry->within_mpi = parent->within_mpi || !is_user;
        if (is_user || parent->within_mpi) {
            continue;
        }
        if (MPITIME_PEEK(mpitime_key_record(entry->key)->flags) & MPITIME_NAME_LIFECYCLE) {
            copy->entries[entry->top].lifecycle += entry->total;
        } else {
            copy->entries[entry->top].mpi += entry->total;
            root->mpi += entry->total;
        }
    }
}

static bool is_lap(const struct entry *entry)
{
    return MPITIME_PEEK(mpitime_key_record(entry->key)->flags) & MPITIME_NAME_LAP;
}

static struct mpitime_figures figures_of(const struct entry *entry,
                                         const struct mpitime_snapshot *snapshot)
{
    double rate = snapshot->rate;
    uint64_t others = entry->children + (is_lap(entry) ? entry->extra : 0);
    uint64_t self = entry->total - MPITIME_MIN(others, entry->total);
    return (struct mpitime_figures){
        .ranks = 1,
        .calls = entry->calls,
        .bytes = mpitime_key_kind(entry->key) == MPITIME_KIND_USER ? 0 : entry->extra,
        .time = mpitime_spread_of((double)entry->total / rate, snapshot->rank),
        .self = mpitime_spread_of((double)self / rate, snapshot->rank),
        .thread_time = (double)entry->total / rate,
        .shortest = (double)MPITIME_MIN(entry->shortest, entry->longest) / rate,
        .longest = (double)entry->longest / rate,
    };
}

static bool is_recursive(uint32_t offset)
{
    const struct mpitime_node *node = mpitime_journal_at(offset);
    for (const struct mpitime_node *above = node; above->parent;) {
        above = mpitime_journal_at(above->parent);
        if (above->key == node->key) {
            return true;
        }
    }
    return false;
}

/* `totals` is the lane's own, by name. */
static int add_entry(const struct copy *copy, struct entry *entry, bool with_work,
                     const struct mpitime_snapshot *snapshot, struct mpitime_profile *profile,
                     struct mpitime_figures_array *totals)
{
    enum mpitime_kind kind = mpitime_key_kind(entry->key);
    entry->path = mpitime_profile_add(profile, copy->entries[entry->parent].path,
                                      mpitime_key_record(entry->key)->text, kind);
    if (entry->path == MPITIME_NONE ||
        mpitime_figures_array_extend(totals, profile->tree.name_count) != 0) {
        return ENOMEM;
    }
    struct mpitime_figures figures = figures_of(entry, snapshot);
    struct mpitime_figures share = figures;
    if (is_recursive(entry->offset)) { /* the outermost call has this time already */
        share.time = mpitime_spread_of(0, snapshot->rank);
        share.thread_time = 0;
    }
    mpitime_figures_merge_paths(&totals->at[profile->tree.paths[entry->path].name], &share);

    if (with_work && kind == MPITIME_KIND_USER && entry->parent == 0 && !is_lap(entry)) {
        double span = figures.time.max - (double)entry->lifecycle / snapshot->rate;
        figures.work = mpitime_work_of(span - (double)entry->mpi / snapshot->rate, span);
    }
    mpitime_figures_merge_lanes(&profile->regions.at[entry->path], &figures);
    return 0;
}

static int add_lane(const struct mpitime_lane *lane, struct mpitime_snapshot *snapshot,
                    struct mpitime_profile *profile, struct mpitime_figures_array *totals)
{
    struct copy copy = {calloc((size_t)lane->paths + 1, sizeof *copy.entries), 0};
    if (!copy.entries) {
        return ENOMEM;
    }
    copy_nodes(lane, &copy);
    count_open_calls(lane, &copy, snapshot->now);
    sum_up(&copy);

    /* MPI calls in the excess row are missing from the regions that made them. */
    bool with_work = lane->called_init && entry_at(&copy, lane->excess[1].node)->calls == 0;
    uint64_t calls = 0;
    int status = 0;
    for (struct entry *entry = copy.entries + 1; entry < copy.entries + copy.count; entry++) {
        bool parent_counted = !entry->parent || copy.entries[entry->parent].path != MPITIME_NONE;
        if (entry->calls > 0 && parent_counted && status == 0) {
            status = add_entry(&copy, entry, with_work, snapshot, profile, totals);
            calls += entry->calls;
        }
    }
    for (uint32_t i = 1; i < copy.count && status == 0 && totals->at; i++) {
        if (copy.entries[i].path != MPITIME_NONE) {
            uint32_t name = profile->tree.paths[copy.entries[i].path].name;
            mpitime_figures_merge_lanes(&profile->totals.at[name], &totals->at[name]);
            totals->at[name].ranks = 0; /* empty for the next lane */
        }
    }
    if (lane->called_init) {
        snapshot->mpi = (double)copy.entries[0].mpi / snapshot->rate;
    }
    snapshot->most_calls = MPITIME_MAX(snapshot->most_calls, calls);
    snapshot->steps_back += MPITIME_PEEK(lane->steps_back);
    free(copy.entries);
    return status;
}

int mpitime_snapshot_take(struct mpitime_snapshot *snapshot, struct mpitime_profile *profile)
{
    snapshot->now = mpitime_recorder_now();
    snapshot->rate = mpitime_calibration_rate(&mpitime_recorder.calibration, &snapshot->jumped);
    struct mpitime_figures_array totals = {0};
    int status = 0;
    for (const struct mpitime_lane *lane = mpitime_lane_after(NULL); lane && status == 0;
         lane = mpitime_lane_after(lane)) {
        status = add_lane(lane, snapshot, profile, &totals);
    }
    free(totals.at);
    return status;
}

static struct entry lane_total(const struct mpitime_lane *lane, uint32_t key, uint64_t now)
{
    struct entry sum = {0};
    for (uint32_t at = lane->root; at; at = mpitime_lane_node(lane, at)->next) {
        const struct mpitime_node *node = mpitime_lane_node(lane, at);
        if (node->key == key) {
            sum.calls += MPITIME_ACQUIRE(node->calls);
            sum.total += is_recursive(at) ? 0 : MPITIME_ACQUIRE(node->total);
        }
    }
    for (uint32_t at = MPITIME_ACQUIRE(lane->current); at;
         at = mpitime_lane_node(lane, at)->parent) {
        const struct mpitime_node *node = mpitime_lane_node(lane, at);
        if (node->key == key) {
            int64_t ticks = open_ticks(lane, MPITIME_PEEK(node->start), now);
            count_open_call(&sum, is_recursive(at) ? MPITIME_MIN(ticks, 0) : ticks);
        }
    }
    return sum;
}

uint64_t mpitime_snapshot_total(uint32_t key, double *seconds)
{
    uint64_t now = mpitime_recorder_now();
    uint64_t calls = 0;
    uint64_t ticks = 0;
    for (const struct mpitime_lane *lane = mpitime_lane_after(NULL); lane;
         lane = mpitime_lane_after(lane)) {
        struct entry sum = lane_total(lane, key, now);
        calls += sum.calls;
        ticks = MPITIME_MAX(ticks, sum.total);
    }
    *seconds = (double)ticks / mpitime_calibration_rate(&mpitime_recorder.calibration, &(bool){0});
    return calls;
}
