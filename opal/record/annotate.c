/* The annotations of mpitime.h. */
#include "mpitime.h"
#include "opal/record/gate.h"
#include "opal/record/names.h"
#include "opal/record/region.h"
#include "opal/record/session.h"
#include "opal/trace/events.h"

#define ASIDE __attribute__((noinline))
#define COLD __attribute__((noinline, cold))

/* A site keeps its name's key. Until it has one, the hot path finds no node with key 0. */
#define KEY_OF(site) ((site)->opaque[0])

enum {
    FLAG_TEST = 3 /* instructions with which a macro asks whether we are on */
};

static struct mpitime_gate begin_gate = MPITIME_GATE(mpitime_site_begin, FLAG_TEST);
static struct mpitime_gate scope_gate = MPITIME_GATE(mpitime_site_scope, FLAG_TEST);
static struct mpitime_gate end_gate = MPITIME_GATE(mpitime_site_end, FLAG_TEST);
static struct mpitime_gate phase_gate = MPITIME_GATE(mpitime_site_phase, FLAG_TEST);
static struct mpitime_gate phase_end_gate = MPITIME_GATE(mpitime_site_phase_end, FLAG_TEST);
static struct mpitime_gate begin_name_gate = MPITIME_GATE(mpitime_begin, 0);
static struct mpitime_gate end_name_gate = MPITIME_GATE(mpitime_end, 0);

/* All of an annotation's slow path. */
#define THROUGH(gate, work)                                                                        \
    do {                                                                                           \
        if (mpitime_session_annotate()) {                                                          \
            if (mpitime_gate_enter(gate)) {                                                        \
                work;                                                                              \
            }                                                                                      \
            mpitime_gate_leave(gate);                                                              \
        }                                                                                          \
    } while (0)

static uint32_t key_for(const char *name, unsigned flags)
{
    return name ? mpitime_name_key(name, MPITIME_KIND_USER, flags) : 0;
}

static uint32_t resolve(struct mpitime_site *site, unsigned flags)
{
    uint32_t key = MPITIME_ACQUIRE(KEY_OF(site));
    if (!key) {
        key = key_for(site->name, flags);
        MPITIME_PUBLISH(KEY_OF(site), key);
    }
    return key;
}

COLD static void begin_slowly(struct mpitime_site *site, unsigned flags)
{
    THROUGH(flags ? &scope_gate : &begin_gate, mpitime_region_enter(resolve(site, flags)));
}

COLD static void end_slowly(struct mpitime_site *site)
{
    THROUGH(&end_gate, mpitime_region_leave(resolve(site, 0)));
}

/* A timeline's detour is short, if it is the only one. */
ASIDE static void begin_aside(struct mpitime_site *site, unsigned flags)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    uint32_t offset = MPITIME_PEEK(lane->detours) == MPITIME_DETOUR_TRACE
                          ? mpitime_region_try_enter(lane, MPITIME_PEEK(KEY_OF(site)))
                          : 0;
    if (offset) {
        mpitime_track_begin(lane->track, mpitime_lane_node(lane, offset));
    } else {
        begin_slowly(site, flags);
    }
}

ASIDE static void end_aside(struct mpitime_site *site)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (MPITIME_PEEK(lane->detours) == MPITIME_DETOUR_TRACE) {
        const struct mpitime_node *node = mpitime_lane_node(lane, lane->current);
        uint64_t before = node->total;
        if (mpitime_region_try_leave(lane, MPITIME_PEEK(KEY_OF(site)))) {
            mpitime_track_end(lane->track, node, node->start + (node->total - before));
            return;
        }
    }
    end_slowly(site);
}

MPITIME_HOT void begin_site(struct mpitime_site *site, unsigned flags)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (!mpitime_lane_is_hot(lane) || !mpitime_region_try_enter(lane, MPITIME_PEEK(KEY_OF(site)))) {
        begin_aside(site, flags);
    }
}

void mpitime_site_begin(struct mpitime_site *site)
{
    begin_site(site, 0);
}

void mpitime_site_scope(struct mpitime_site *site)
{
    begin_site(site, MPITIME_NAME_SCOPED);
}

void mpitime_site_end(struct mpitime_site *site)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (!mpitime_lane_is_hot(lane) || !mpitime_region_try_leave(lane, MPITIME_PEEK(KEY_OF(site)))) {
        end_aside(site);
    }
}

void mpitime_site_phase(struct mpitime_site *site)
{
    THROUGH(&phase_gate, mpitime_region_next_phase(resolve(site, 0)));
}

void mpitime_site_phase_end(void)
{
    THROUGH(&phase_end_gate, mpitime_region_end_phase());
}

/* An address mostly holds the name that it held before, and comparing beats hashing. */
MPITIME_HOT uint32_t find_made_name(struct mpitime_lane *lane, const char *name)
{
    uint32_t *recent = mpitime_lane_recent_name(lane, name);
    if (!*recent || strcmp(mpitime_key_record(*recent)->text, name) != 0) {
        *recent = mpitime_name_find(name, MPITIME_KIND_USER);
    }
    return *recent;
}

COLD static void begin_name_slowly(const char *name)
{
    THROUGH(&begin_name_gate, mpitime_region_enter(key_for(name, 0)));
}

COLD static void end_name_slowly(const char *name)
{
    THROUGH(&end_name_gate, mpitime_region_leave(key_for(name, 0)));
}

void mpitime_begin(const char *name)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (mpitime_lane_is_hot(lane) && name &&
        mpitime_region_try_enter(lane, find_made_name(lane, name))) {
        return;
    }
    if (MPITIME_IS_ON_() && name) {
        begin_name_slowly(name);
    }
}

void mpitime_end(const char *name)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    if (mpitime_lane_is_hot(lane) && name && lane->current != lane->root) {
        /* It is nearly always the innermost region that ends, which spares the look-up. */
        uint32_t key = mpitime_lane_node(lane, lane->current)->key;
        if (mpitime_key_kind(key) == MPITIME_KIND_USER &&
            strcmp(mpitime_key_record(key)->text, name) == 0) {
            mpitime_region_try_leave(lane, key);
            return;
        }
    }
    if (MPITIME_IS_ON_() && name) {
        end_name_slowly(name);
    }
}
