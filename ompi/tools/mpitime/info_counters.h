/* The part of `mpitime info` about counters. */
#ifndef MPITIME_COMMAND_INFO_COUNTERS_H
#define MPITIME_COMMAND_INFO_COUNTERS_H

#include "opal/util/buffer.h"

/* Adds the components, and whether each counter that was asked for can be counted here. As JSON,
 * that is members of an open object, each with a comma after it. Call it once. */
void info_counters(struct mpitime_buffer *out, bool json);

#endif
