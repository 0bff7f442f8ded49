/* The time of day: the last resort, since it is coarse and can be set. */
#include "opal/mca/timer/timer.h"

#include <sys/time.h>

static uint64_t read_microseconds(void)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    return (uint64_t)now.tv_sec * 1000000U + (uint64_t)now.tv_usec;
}

static double stated_rate(void)
{
    return 1e6;
}

const struct mpitime_timer mpitime_timer_gettimeofday = {
    .component = {.name = "gettimeofday", .priority = 10},
    .read = read_microseconds,
    .stated_rate = stated_rate,
};
