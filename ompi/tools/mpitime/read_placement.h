/* Reads the ranks' placement from a result's JSON. */
#ifndef MPITIME_COMMAND_READ_PLACEMENT_H
#define MPITIME_COMMAND_READ_PLACEMENT_H

#include "opal/profile/result.h"

#include <jansson.h>

/* `result` has its ranks already. */
int read_placement(const json_t *document, struct mpitime_result *result,
                   struct mpitime_error *error);

#endif
