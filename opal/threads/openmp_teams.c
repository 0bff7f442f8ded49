/* Stands in for the functions by which libgomp starts a team, and puts each worker under the path
 * that is open at the fork.
 *
 * The worker enters a graft: a region that the snapshot replaces by that path. It stays there after
 * its share of the work, since tasks may still run at the team's last barrier, and it does nothing
 * else until its next team.
 */
#include "opal/record/gate.h"
#include "opal/record/names.h"
#include "opal/record/region.h"
#include "opal/threads/stand_in.h"

#include <stdio.h>

#define STAND_INS(X)                                                                               \
    X(GOMP_parallel_reductions)                                                                    \
    X(GOMP_parallel)                                                                               \
    X(GOMP_parallel_sections)                                                                      \
    X(GOMP_parallel_loop_static)                                                                   \
    X(GOMP_parallel_loop_dynamic)                                                                  \
    X(GOMP_parallel_loop_guided)                                                                   \
    X(GOMP_parallel_loop_runtime)                                                                  \
    X(GOMP_parallel_loop_nonmonotonic_dynamic)                                                     \
    X(GOMP_parallel_loop_nonmonotonic_guided)                                                      \
    X(GOMP_parallel_loop_nonmonotonic_runtime)                                                     \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define NUMBER(name) NUMBER_##name,
enum {
    STAND_INS(NUMBER)
};

struct team {
    void *reductions; /* GOMP_parallel_reductions looks for them at the start of the data */
    void (*function)(void *);
    void *data;
    const void *forker; /* the address of its mpitime_thread_lane */
    uint32_t graft;     /* a key, or 0 if nothing is open */
};

static uint32_t graft_for(struct mpitime_lane *lane)
{
    if (!lane->base || lane->current == lane->root) {
        return 0;
    }
    if (lane->forked_at != lane->current) {
        char name[sizeof MPITIME_GRAFT_PREFIX + 16];
        mpitime_gate_enter(&mpitime_gate_rough);
        snprintf(name, sizeof name, MPITIME_GRAFT_PREFIX "%u", lane->current);
        uint32_t key =
            mpitime_name_key(name, MPITIME_KIND_USER, MPITIME_NAME_GRAFT | MPITIME_NAME_SCOPED);
        lane->fork_key = key == mpitime_name_excess(MPITIME_KIND_USER) ? 0 : key;
        lane->forked_at = lane->current;
        mpitime_gate_leave(&mpitime_gate_rough);
    }
    return lane->fork_key;
}

static void join(uint32_t graft)
{
    struct mpitime_lane *lane = mpitime_thread_lane;
    uint32_t held = lane->base ? lane->graft : 0;
    if (held != graft) {
        mpitime_gate_enter(&mpitime_gate_rough);
        mpitime_region_leave(held);
        mpitime_region_enter(graft);
        mpitime_gate_leave(&mpitime_gate_rough);
        lane = mpitime_thread_lane;
    }
    if (lane->base) {
        lane->graft = graft;
    }
}

static void work(void *context)
{
    const struct team *team = context;
    bool is_worker = team->forker != &mpitime_thread_lane;
    if (is_worker) {
        join(team->graft);
    }
    team->function(team->data);
    const struct mpitime_lane *lane = mpitime_thread_lane;
    if (is_worker && lane->base && mpitime_lane_node(lane, lane->current)->is_phase) {
        mpitime_region_end_phase();
    }
    /* Its instructions count for the path, but not its spinning afterwards. */
    if (is_worker && MPITIME_PEEK(mpitime_counting_timer)) {
        join(0);
    }
}

/* None has more than these six words after the function and its data. */
#define WORDS uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f

static unsigned fork_team(int number, void (*function)(void *), void *data, WORDS)
{
    struct team team = {number == NUMBER_GOMP_parallel_reductions ? *(void **)data : NULL, function,
                        data, &mpitime_thread_lane, graft_for(mpitime_thread_lane)};
    unsigned (*next)(void (*)(void *), void *, WORDS) = mpitime_openmp_team_stand_ins[number].next;
    return next(work, &team, a, b, c, d, e, f);
}

#define DEFINE(name)                                                                               \
    static unsigned stand_in_##name(void (*function)(void *), void *data, WORDS)                   \
    {                                                                                              \
        return fork_team(NUMBER_##name, function, data, a, b, c, d, e, f);                         \
    }
STAND_INS(DEFINE)

#define LIST(symbol) {.name = #symbol, .function = stand_in_##symbol},
struct mpitime_thread_stand_in mpitime_openmp_team_stand_ins[] = {STAND_INS(LIST){0}};
