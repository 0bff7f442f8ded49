/* Reads the generic timer's virtual count. */
#ifndef MPITIME_MCA_TIMER_CNTVCT_INLINE_H
#define MPITIME_MCA_TIMER_CNTVCT_INLINE_H

#include <stdint.h>

/* No isb: draining the pipeline costs more than the few nanoseconds that a read may be early. */
static inline uint64_t mpitime_timer_read_inline(void)
{
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

#endif
