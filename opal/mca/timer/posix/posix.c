/* The POSIX clock that no time service adjusts. */
#include "opal/mca/timer/timer.h"
#include "opal/util/clock.h"

static double stated_rate(void)
{
    return 1e9;
}

const struct mpitime_timer mpitime_timer_posix = {
    .component = {.name = "posix", .priority = 50},
    .read = mpitime_clock_now,
    .stated_rate = stated_rate,
};
