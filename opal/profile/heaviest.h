/* A job's heaviest regions, and each rank's self time in them.
 *
 * They are the same for all ranks, so that ranks can be compared; and few, so that what is kept of
 * a rank has a fixed size. Both records are plain data, and all zeros is an empty one.
 */
#ifndef MPITIME_PROFILE_HEAVIEST_H
#define MPITIME_PROFILE_HEAVIEST_H

#include "opal/profile/figures.h"

enum {
    MPITIME_MOST_HEAVIEST = 32,
    MPITIME_MOST_RANK_TIMES = 1 << 22 /* in a job; 32 million are more than a browser can open */
};

struct mpitime_heaviest {
    uint32_t count;
    uint32_t paths[MPITIME_MOST_HEAVIEST];
};

/* Of one rank. A slot is a position in the job's `paths`. */
struct mpitime_rank_times {
    uint64_t entered; /* a bit for each slot */
    double self[MPITIME_MOST_HEAVIEST];
};

/* Takes those of `count` merged regions that have the most self time on any one rank. By the mean,
 * the region in which a single rank of thousands is slow would be passed over. */
void mpitime_heaviest_choose(struct mpitime_heaviest *heaviest,
                             const struct mpitime_figures *regions, uint32_t count);

/* Keeps as many of the heaviest as a job of so many `ranks` has room for. */
static inline void mpitime_heaviest_limit(struct mpitime_heaviest *heaviest, int ranks)
{
    uint32_t room = (uint32_t)MPITIME_MAX(MPITIME_MOST_RANK_TIMES / ranks, 1);
    heaviest->count = MPITIME_MIN(heaviest->count, room);
}

/* -1 if the path is not among them. */
static inline int mpitime_heaviest_slot(const struct mpitime_heaviest *heaviest, uint32_t path)
{
    for (uint32_t slot = 0; slot < heaviest->count; slot++) {
        if (heaviest->paths[slot] == path) {
            return (int)slot;
        }
    }
    return -1;
}

/* Of a region of a single rank; MPITIME_UNMEASURED if the rank did not enter it. */
static inline double mpitime_own_self(const struct mpitime_figures *region)
{
    return region->ranks > 0 ? region->self.max : MPITIME_UNMEASURED;
}

static inline void mpitime_rank_times_set(struct mpitime_rank_times *times, int slot, double self)
{
    times->entered |= (uint64_t)mpitime_is_measured(self) << slot;
    times->self[slot] = self;
}

static inline double mpitime_rank_times_get(const struct mpitime_rank_times *times, int slot)
{
    return times->entered >> slot & 1 ? times->self[slot] : MPITIME_UNMEASURED;
}

#endif
