/* Puts into words what went wrong while recording. The recorder itself only sets flags. */
#include "opal/record/lane.h"
#include "opal/record/snapshot.h"
#include "opal/util/display.h"
#include "opal/util/warnings.h"

#include <stdio.h>

enum {
    NAME_COLUMNS = 120
};

struct short_name {
    char text[4 * NAME_COLUMNS + 1];
};

static struct short_name name_of(uint32_t key)
{
    struct short_name name;
    struct mpitime_buffer text = {0};
    mpitime_display_text(&text, mpitime_key_record(key)->text, NAME_COLUMNS);
    snprintf(name.text, sizeof name.text, "%s", mpitime_buffer_string(&text));
    mpitime_buffer_free(&text);
    return name;
}

static bool needs_an_end(uint32_t key)
{
    return mpitime_key_kind(key) == MPITIME_KIND_USER &&
           !(MPITIME_PEEK(mpitime_key_record(key)->flags) & MPITIME_NAME_SCOPED);
}

/* At most one warning a name. Returns whether there was one. */
static bool warn_of_name(const struct mpitime_name_record *name, struct mpitime_buffer *warnings)
{
    uint64_t late_ends = MPITIME_PEEK(name->late_ends);
    bool never_ended = MPITIME_PEEK(name->cuts) > late_ends && needs_an_end(name->key);
    uint32_t cause = MPITIME_PEEK(name->cut_by);
    bool at_finalize =
        cause && (MPITIME_PEEK(mpitime_key_record(cause)->flags) & MPITIME_NAME_LIFECYCLE);
    if (never_ended && !cause) {
        mpitime_warn(warnings,
                     "Region '%s' was still open when its thread ended, and counts up to then.",
                     name_of(name->key).text);
    } else if (never_ended) {
        mpitime_warn(warnings, "Region '%s' was still open at %s%s%s, and counts up to then.",
                     name_of(name->key).text, at_finalize ? "" : "the end of '",
                     name_of(cause).text, at_finalize ? "" : "'");
    } else if (late_ends > 0 && cause && !at_finalize) {
        mpitime_warn(warnings,
                     "Regions '%s' and '%s' overlap instead of nesting. Each has its true total, "
                     "but their self times are less exact.",
                     name_of(cause).text, name_of(name->key).text);
    } else if (MPITIME_PEEK(name->flags) & MPITIME_NAME_UNMATCHED) {
        mpitime_warn(warnings,
                     "Region '%s' was ended when it was not open on that thread. That end is "
                     "ignored.",
                     name_of(name->key).text);
    } else {
        return false;
    }
    return true;
}

static void warn_of_open_calls(const struct mpitime_lane *lane, struct mpitime_buffer *warnings)
{
    for (uint32_t open = MPITIME_ACQUIRE(lane->current); open != lane->root;) {
        const struct mpitime_node *node = mpitime_lane_node(lane, open);
        if (needs_an_end(node->key) && !MPITIME_PEEK(node->is_phase) &&
            !warn_of_name(mpitime_key_record(node->key), warnings)) {
            mpitime_warn(warnings,
                         "Region '%s' was still open at this report, and counts up to then.",
                         name_of(node->key).text);
        }
        open = node->parent;
    }
}

static void warn_of_limits(struct mpitime_buffer *warnings)
{
    static const struct {
        enum mpitime_limit limit;
        const char *unit;
        int figure;
    } limits[] = {
        {MPITIME_LIMIT_NAME, "bytes in a name", MPITIME_LONGEST_NAME},
        {MPITIME_LIMIT_LEVELS, "levels of nesting", MPITIME_MOST_LEVELS},
        {MPITIME_LIMIT_PATHS, "call paths", MPITIME_MOST_PATHS},
    };
    unsigned passed = MPITIME_PEEK(mpitime_recorder.limits);
    for (size_t i = 0; i < MPITIME_COUNT(limits); i++) {
        if (passed & limits[i].limit) {
            mpitime_warn(warnings, MPITIME_LIMIT_WARNING, limits[i].figure, limits[i].unit);
        }
    }
    if (passed & MPITIME_LIMIT_MEMORY) {
        mpitime_warn(warnings,
                     "The memory for call trees ran out. New paths are counted in the row "
                     "'" MPITIME_EXCESS_NAME "', and new threads not at all.");
    }
}

static void warn_of_timer(const struct mpitime_snapshot *snapshot, struct mpitime_buffer *warnings)
{
    const char *name = mpitime_recorder.calibration.timer->component.name;
    if (mpitime_recorder.calibration.claim_false) {
        mpitime_warn(warnings,
                     "Timer %s does not run at the rate that it states. The measured rate "
                     "is used.",
                     name);
    }
    if (snapshot->jumped) {
        mpitime_warn(warnings,
                     "Timer %s jumped against the system's clock, as when the time is set or the "
                     "machine is suspended. Calls that were open at that moment are off by the "
                     "jump. The posix timer never jumps.",
                     name);
    }
}

void mpitime_snapshot_warn(const struct mpitime_snapshot *snapshot, struct mpitime_buffer *warnings)
{
    warn_of_timer(snapshot, warnings);
    warn_of_limits(warnings);
    for (uint32_t offset = mpitime_journal_header()->first_name; offset;) {
        const struct mpitime_name_record *name = mpitime_journal_at(offset);
        if (mpitime_key_kind(name->key) == MPITIME_KIND_USER) {
            warn_of_name(name, warnings);
        }
        offset = name->next;
    }
    for (const struct mpitime_lane *lane = mpitime_lane_after(NULL); lane;
         lane = mpitime_lane_after(lane)) {
        warn_of_open_calls(lane, warnings);
    }
}
