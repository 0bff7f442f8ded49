/* Reads the time-stamp counter. */
#ifndef MPITIME_MCA_TIMER_TSC_INLINE_H
#define MPITIME_MCA_TIMER_TSC_INLINE_H

#include <stdint.h>

/* No fence: it would double the cost, to move a region's edge by a few nanoseconds. */
static inline uint64_t mpitime_timer_read_inline(void)
{
    return __builtin_ia32_rdtsc();
}

#endif
