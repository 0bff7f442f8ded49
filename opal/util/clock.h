/* The system's clocks, in nanoseconds. Tests link a scripted version in their place. */
#ifndef MPITIME_UTIL_CLOCK_H
#define MPITIME_UTIL_CLOCK_H

#include "opal/util/base.h"

#include <sys/stat.h>

/* CLOCK_MONOTONIC_RAW: the reference by which every timer is calibrated. */
uint64_t mpitime_clock_now(void);

/* CLOCK_REALTIME: for dates, and for moments that pass from one process to another, since those
 * may be in different time namespaces. */
uint64_t mpitime_clock_date(void);

/* The same in processes whose reference clocks are: the time namespace, or 0 if there are none. */
static inline uint32_t mpitime_clock_space(void)
{
    struct stat status;
    return stat("/proc/self/ns/time", &status) == 0 ? (uint32_t)status.st_ino : 0;
}

static inline double mpitime_clock_seconds(uint64_t from, uint64_t to)
{
    return to > from ? (double)(to - from) / 1e9 : 0;
}

#endif
