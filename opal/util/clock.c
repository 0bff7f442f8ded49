/* The system's clocks. */
#include "opal/util/clock.h"

#include <time.h>

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t mpitime_clock_now(void)
{
    return nanoseconds(CLOCK_MONOTONIC_RAW);
}

uint64_t mpitime_clock_date(void)
{
    return nanoseconds(CLOCK_REALTIME);
}
