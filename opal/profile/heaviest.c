/* Chooses a job's heaviest regions. */
#include "opal/profile/heaviest.h"

void mpitime_heaviest_choose(struct mpitime_heaviest *heaviest,
                             const struct mpitime_figures *regions, uint32_t count)
{
    uint32_t *paths = heaviest->paths; /* heaviest first */
    double least = 0;                  /* that a region must exceed */
    *heaviest = (struct mpitime_heaviest){0};
    for (uint32_t path = 0; path < count; path++) {
        double weight = regions[path].self.max;
        if (weight <= least) {
            continue;
        }
        heaviest->count += heaviest->count < MPITIME_MOST_HEAVIEST;
        uint32_t slot = heaviest->count - 1;
        for (; slot > 0 && regions[paths[slot - 1]].self.max < weight; slot--) {
            paths[slot] = paths[slot - 1];
        }
        paths[slot] = path;
        if (heaviest->count == MPITIME_MOST_HEAVIEST) {
            least = regions[paths[MPITIME_MOST_HEAVIEST - 1]].self.max;
        }
    }
}
