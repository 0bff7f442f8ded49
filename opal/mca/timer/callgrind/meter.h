/* Each thread's count of the program's own instructions. See base/counting.h. */
#ifndef MPITIME_MCA_TIMER_CALLGRIND_METER_H
#define MPITIME_MCA_TIMER_CALLGRIND_METER_H

#include "opal/mca/timer/base/counting.h"

extern const struct mpitime_timer_meter mpitime_callgrind_meter;

uint64_t mpitime_callgrind_read(void);

#endif
