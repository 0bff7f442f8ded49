/* Reads the counters around the user's regions, and makes a profile of the counts. */
#include "opal/record/tally.h"
#include "opal/record/lane.h"
#include "opal/record/meter.h"
#include "opal/record/view.h"
#include "opal/util/clock.h"
#include "opal/util/warnings.h"

#include <stdlib.h>

enum {
    FIRST_ROOM = 16,
    COST_READS = 16
};

enum state {
    CLOSED,
    OPEN,
    CUT
};

/* Of one node. A report on another thread reads `state`, `calls` and `total`. */
struct tally {
    uint32_t node;
    enum state state;
    uint64_t calls;
    uint64_t foreign_pauses; /* at the start */
    struct mpitime_reading start, total;
};

struct mpitime_tallies {
    struct tally *at; /* by node; moved only under the recorder's lock */
    size_t count, room;

    /* The rest is of the thread that has the lane now. Its counters stand still in its own pauses;
     * what they read at another thread's is not known. */
    struct mpitime_meter *meter;
    uint64_t own_pauses;
    bool is_frozen;
    struct mpitime_reading frozen;
    uint64_t skipped[MPITIME_MOST_COUNTERS];
};

/* Each pause and each resumption. */
static uint64_t pauses;

static uint64_t foreign_pauses(const struct mpitime_tallies *tallies)
{
    return MPITIME_PEEK(pauses) - tallies->own_pauses;
}

static void read_now(const struct mpitime_tallies *tallies, bool paused,
                     struct mpitime_reading *reading)
{
    if (paused && tallies->is_frozen) {
        *reading = tallies->frozen;
    } else if (tallies->meter) {
        mpitime_meter_read(tallies->meter, reading);
        for (size_t i = 0; i < MPITIME_MOST_COUNTERS; i++) {
            reading->values[i] -= tallies->skipped[i];
        }
    } else {
        *reading = (struct mpitime_reading){0};
    }
}

/* Needs the lock. Readies the calling thread's lane, and returns its tallies or null. */
static struct mpitime_tallies *equip(struct mpitime_lane *lane)
{
    lane->tallies = lane->tallies ? lane->tallies : calloc(1, sizeof *lane->tallies);
    if (lane->tallies) {
        mpitime_lane_set_detour(lane, MPITIME_DETOUR_COUNTERS, true);
        lane->tallies->meter = mpitime_meter_get();
    }
    return lane->tallies;
}

void mpitime_tally_note_pause(bool paused)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    bool has_lane = !(MPITIME_PEEK(lane->detours) & MPITIME_DETOUR_NO_LANE);
    struct mpitime_tallies *tallies = has_lane && mpitime_meters_are_on() ? equip(lane) : NULL;
    MPITIME_POKE(pauses, pauses + 1);
    if (!tallies || (!paused && !tallies->is_frozen)) {
        return;
    }
    struct mpitime_reading now;
    read_now(tallies, false, &now);
    for (size_t i = 0; !paused && i < MPITIME_MOST_COUNTERS; i++) {
        tallies->skipped[i] += now.values[i] - tallies->frozen.values[i];
    }
    tallies->frozen = now;
    tallies->is_frozen = paused;
    tallies->own_pauses++;
}

/* Where the node's tally is, or belongs. */
static size_t place_of(const struct mpitime_tallies *tallies, uint32_t node)
{
    size_t low = 0;
    for (size_t high = tallies->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tallies->at[middle].node < node) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static struct tally *find(const struct mpitime_tallies *tallies, uint32_t node)
{
    size_t place = tallies ? place_of(tallies, node) : 0;
    return tallies && place < tallies->count && tallies->at[place].node == node
               ? &tallies->at[place]
               : NULL;
}

static struct tally *insert(struct mpitime_tallies *tallies, uint32_t node)
{
    if (tallies->count == tallies->room) {
        size_t room = MPITIME_MAX(2 * tallies->room, (size_t)FIRST_ROOM);
        struct tally *larger = realloc(tallies->at, room * sizeof *larger);
        if (!larger) {
            return NULL;
        }
        tallies->at = larger;
        tallies->room = room;
    }
    size_t place = place_of(tallies, node);
    struct tally *tally = &tallies->at[place];
    memmove(tally + 1, tally, (tallies->count++ - place) * sizeof *tally);
    *tally = (struct tally){.node = node, .total.valid = UINT_MAX};
    return tally;
}

static bool is_users(const struct mpitime_lane *lane, uint32_t offset)
{
    uint32_t key = mpitime_lane_node(lane, offset)->key;
    return mpitime_key_kind(key) == MPITIME_KIND_USER &&
           !(MPITIME_PEEK(mpitime_key_record(key)->flags) & MPITIME_NAME_GRAFT);
}

void mpitime_tally_begin(struct mpitime_lane *lane, uint32_t offset)
{
    if (!mpitime_meters_are_on() || !is_users(lane, offset)) {
        return;
    }
    struct tally *tally = find(lane->tallies, offset);
    if ((!tally || !lane->tallies->meter) && mpitime_recorder_lock()) {
        if (equip(lane) && !tally) {
            tally = insert(lane->tallies, offset);
        }
        mpitime_recorder_unlock();
    }
    if (tally) {
        tally->foreign_pauses = foreign_pauses(lane->tallies);
        MPITIME_POKE(tally->state, OPEN);
        read_now(lane->tallies, lane->pause.paused, &tally->start);
    }
}

/* Adds what has been counted since the tally's start. */
static void add_stretch(const struct mpitime_tallies *tallies, const struct tally *tally,
                        const struct mpitime_reading *now, struct mpitime_reading *total)
{
    unsigned valid = tally->foreign_pauses == foreign_pauses(tallies) ? total->valid : 0;
    for (size_t i = 0; i < MPITIME_MOST_COUNTERS; i++) {
        int64_t rise = (int64_t)(now->values[i] - tally->start.values[i]);
        MPITIME_POKE(total->values[i], total->values[i] + (uint64_t)MPITIME_MAX(rise, 0));
    }
    MPITIME_POKE(total->valid, valid & tally->start.valid & now->valid);
}

void mpitime_tally_end(struct mpitime_lane *lane, uint32_t offset, enum mpitime_ending ending)
{
    struct tally *tally = find(lane->tallies, offset);
    if (!tally) {
        return;
    }
    uint64_t calls = mpitime_lane_node(lane, offset)->calls;
    if (tally->state != (ending == MPITIME_ENDING_LATE ? CUT : OPEN)) {
        MPITIME_POKE(tally->total.valid, 0); /* a later call has taken the place of its start */
        return;
    }
    if (ending == MPITIME_ENDING_LATE || calls != tally->calls) { /* or all of it was paused */
        struct mpitime_reading now;
        read_now(lane->tallies, lane->pause.paused, &now);
        add_stretch(lane->tallies, tally, &now, &tally->total);
        tally->start = now;
        MPITIME_POKE(tally->calls, tally->calls + (ending != MPITIME_ENDING_LATE));
    }
    MPITIME_PUBLISH(tally->state, ending == MPITIME_ENDING_CUT ? CUT : CLOSED);
}

void mpitime_tally_release(struct mpitime_lane *lane)
{
    if (lane->tallies) {
        lane->tallies->meter = NULL;
        lane->tallies->is_frozen = false;
    }
}

/* What a report finds on a node. Nothing is valid if some of its calls went uncounted, as laps do,
 * or one is open on another thread. Returns false if it has no calls. */
static bool total_of(const struct mpitime_lane *lane, uint32_t offset,
                     const struct mpitime_reading *now, struct mpitime_reading *total)
{
    const struct tally *tally = find(lane->tallies, offset);
    enum state state = tally ? MPITIME_ACQUIRE(tally->state) : CLOSED;
    uint64_t calls = MPITIME_PEEK(mpitime_lane_node(lane, offset)->calls);
    *total = (struct mpitime_reading){0};
    if (tally && MPITIME_PEEK(tally->calls) == calls &&
        (state != OPEN || lane == mpitime_thread_lane)) {
        for (size_t i = 0; i < MPITIME_MOST_COUNTERS; i++) {
            total->values[i] = MPITIME_PEEK(tally->total.values[i]);
        }
        total->valid = MPITIME_PEEK(tally->total.valid);
        if (state == OPEN) {
            add_stretch(lane->tallies, tally, now, total);
        }
    }
    return calls > 0 || state == OPEN;
}

/* The node's path below `top`, added with its ancestors. */
static uint32_t path_of(struct mpitime_profile *counts, uint32_t top, uint32_t offset)
{
    static uint32_t keys[MPITIME_MOST_LEVELS + 1]; /* under the lock; the stack may be small */
    size_t depth = 0;
    for (const struct mpitime_node *node = mpitime_journal_at(offset);
         node->parent && depth < MPITIME_COUNT(keys);) {
        uint32_t target = mpitime_view_graft(mpitime_journal_header(), node);
        keys[depth] = node->key;
        depth += !target;
        node = mpitime_journal_at(target ? target : node->parent);
    }
    while (depth-- > 0 && top != MPITIME_NONE) {
        top = mpitime_profile_add(counts, top, mpitime_key_record(keys[depth])->text,
                                  mpitime_key_kind(keys[depth]));
    }
    return top;
}

/* Adds one thread's part to `offset`, or the whole run if that is 0. A path is marked by `calls`
 * once it lacks a part, since a sum of the others would be wrong. */
static void add_counts(struct mpitime_profile *counts, uint32_t offset,
                       const struct mpitime_reading *reading, int rank)
{
    size_t place = 0;
    MPITIME_EACH_STRING (name, mpitime_meters_names()) {
        uint32_t path = mpitime_profile_add(counts, MPITIME_NONE, name, MPITIME_KIND_USER);
        path = offset ? path_of(counts, path, offset) : path;
        if (path != MPITIME_NONE) {
            struct mpitime_figures *figures = &counts->regions.at[path];
            double value =
                (double)reading->values[place] / (mpitime_counter_is_time(name) ? 1e9 : 1);
            figures->calls |= !(reading->valid >> place & 1);
            figures->ranks = !figures->calls;
            figures->time = mpitime_spread_of(figures->time.max + value, rank);
        }
        place++;
    }
}

static void fill(struct mpitime_profile *counts, int rank, struct mpitime_buffer *warnings)
{
    struct mpitime_reading now = {0};
    struct mpitime_reading reading;
    if (mpitime_thread_lane->tallies) {
        read_now(mpitime_thread_lane->tallies, pauses % 2, &now);
    }
    mpitime_meters_read_process(&reading, warnings);
    add_counts(counts, 0, &reading, rank);
    for (const struct mpitime_lane *lane = mpitime_lane_after(NULL); lane;
         lane = mpitime_lane_after(lane)) {
        for (uint32_t node = mpitime_lane_node(lane, lane->root)->next; node;
             node = mpitime_lane_node(lane, node)->next) {
            if (is_users(lane, node) && total_of(lane, node, &now, &reading)) {
                add_counts(counts, node, &reading, rank);
            }
        }
    }
}

static double estimate_cost(void)
{
    uint64_t most_calls = 0;
    for (const struct mpitime_lane *lane = mpitime_lane_after(NULL); lane;
         lane = mpitime_lane_after(lane)) {
        uint64_t calls = 0;
        for (size_t i = 0; lane->tallies && i < lane->tallies->count; i++) {
            calls += MPITIME_PEEK(lane->tallies->at[i].calls);
        }
        most_calls = MPITIME_MAX(most_calls, calls);
    }
    struct mpitime_meter *meter = most_calls > 0 ? mpitime_meter_get() : NULL;
    double least = 0;
    for (int i = 0; meter && i < COST_READS; i++) {
        struct mpitime_reading unused;
        uint64_t start = mpitime_clock_now();
        mpitime_meter_read(meter, &unused);
        double seconds = mpitime_clock_seconds(start, mpitime_clock_now());
        least = i == 0 ? seconds : MPITIME_MIN(least, seconds);
    }
    return 2 * (double)most_calls * least;
}

double mpitime_tally_measure(int rank, struct mpitime_result *result)
{
    double cost = 0;
    if (!mpitime_meters_are_on() || !mpitime_recorder_lock()) {
        return cost;
    }
    if (mpitime_recorder.running) {
        struct mpitime_profile *counts = mpitime_profile_counts(&result->profile);
        if (counts) {
            fill(counts, rank, &result->warnings);
        }
        if (!counts || counts->tree.error) {
            mpitime_profile_drop_counts(&result->profile);
            mpitime_warn(&result->warnings, "Not counted: there is no memory for the counts.");
        }
        cost = estimate_cost();
    }
    mpitime_recorder_unlock();
    return cost;
}
