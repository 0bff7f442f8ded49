/* Measures what a timer costs, and how fine it is. */
#include "opal/mca/timer/base/base.h"
#include "opal/util/clock.h"

enum {
    BATCH = 32,
    STEPS = 8,
    MOST_READS = 100000 /* in search of them */
};

double mpitime_timer_cost(const struct mpitime_timer *timer, unsigned batches)
{
    uint64_t best = UINT64_MAX;
    uint64_t best_empty = UINT64_MAX;
    for (unsigned batch = 0; batch < batches; batch++) {
        uint64_t first = mpitime_clock_now();
        uint64_t start = mpitime_clock_now();
        for (int i = 0; i < BATCH; i++) {
            timer->read();
        }
        uint64_t end = mpitime_clock_now();
        best = MPITIME_MIN(best, end - start);
        best_empty = MPITIME_MIN(best_empty, start - first);
    }
    return best > best_empty ? (double)(best - best_empty) / BATCH : 0;
}

uint64_t mpitime_timer_step(const struct mpitime_timer *timer)
{
    uint64_t smallest = UINT64_MAX;
    uint64_t last = timer->read();
    for (int reads = 0, steps = 0; reads < MOST_READS && steps < STEPS; reads++) {
        uint64_t now = timer->read();
        if (now != last) {
            smallest = MPITIME_MIN(smallest, now - last);
            steps++;
        }
        last = now;
    }
    return smallest == UINT64_MAX ? 0 : smallest;
}
