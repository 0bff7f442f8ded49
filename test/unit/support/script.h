/* A clock and a table of timers in which time passes only when a test says so.
 *
 * The timers are `absent`, which always declines, `scripted`, and `spare`, in falling priority.
 */
#ifndef MPITIME_TEST_SCRIPT_H
#define MPITIME_TEST_SCRIPT_H

#include "opal/mca/timer/timer.h"

/* It starts as a true 1 GHz counter. */
extern struct script {
    uint64_t elapsed;   /* the truth, in nanoseconds */
    uint64_t read_cost; /* of the clock or the timer, so that calibration's wait comes to an end */
    uint64_t hertz;
    uint64_t offset; /* of the count: where it starts, and later how far it has jumped */
    uint64_t step;   /* ticks by which it rises at a time */
    double stated_rate;
} script;

extern const struct mpitime_timer scripted_timer;

void pass_seconds(double seconds);

/* Turns the recorder on. From then on reads take no time, so figures are exact. */
void start_scripted_recording(void);

/* One call of a region with nothing inside. */
void spend(const char *name, double seconds);

#endif
