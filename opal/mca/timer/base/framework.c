/* The table of timers, from the lists that configure wrote. */
#include "opal/mca/timer/base/base.h"

#define DECLARE(folder) extern const struct mpitime_timer mpitime_timer_##folder;
#define BUILT(folder) &mpitime_timer_##folder.component,

MPITIME_BUILT_timer(DECLARE)

    static const struct mpitime_component *const timers[] = {
        MPITIME_BUILT_timer(BUILT) MPITIME_NOT_BUILT_timer(MPITIME_COMPONENT_NOT_BUILT)};

const struct mpitime_framework mpitime_timer_framework = {"timer", timers, MPITIME_COUNT(timers)};

#ifdef MPITIME_INLINED_timer
const struct mpitime_timer *const mpitime_timer_inlined = &MPITIME_INLINED_timer;
#else
const struct mpitime_timer *const mpitime_timer_inlined = NULL;
#endif
