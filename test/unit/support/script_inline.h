/* Read before all else, this puts the scripted timer on the hot path. */
#ifndef MPITIME_MCA_TIMER_BASE_INLINE_H
#define MPITIME_MCA_TIMER_BASE_INLINE_H /* the guard of the header that this replaces */

#include "test/unit/support/script.h"

#define SCRIPTED_TIMER_IS_INLINED

static inline uint64_t mpitime_timer_read_inline(void)
{
    return scripted_timer.read();
}

#endif
