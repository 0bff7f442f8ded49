/* The laps of one OMPI_TIMING_INIT, kept as a profile so that the collector can merge them. */
#ifndef MPITIME_UTIL_LAPS_H
#define MPITIME_UTIL_LAPS_H

#include "ompi/util/timings.h"
#include "opal/profile/profile.h"

/* The first path is the rank's total. Under it lie its laps and its imports, and under an import
 * that one's laps. Each of these is named "N file:function:description", where N counts the earlier
 * ones of that label, so that repeated laps keep a line each. */
enum {
    MPITIME_LAPS_TOTAL = 0
};

#define MPITIME_LAPS_LAP MPITIME_KIND_USER
#define MPITIME_LAPS_IMPORT MPITIME_KIND_RUNTIME

struct mpitime_laps {
    struct mpitime_profile rows;   /* of whose figures only `time.max` is set */
    struct mpitime_profile labels; /* only `calls` */
};

static inline uint32_t mpitime_laps_add_total(struct mpitime_profile *empty)
{
    return mpitime_profile_add(empty, MPITIME_NONE, "total", MPITIME_LAPS_LAP);
}

#endif
