/* Reads the counts from a result's JSON. */
#ifndef MPITIME_COMMAND_READ_COUNTERS_H
#define MPITIME_COMMAND_READ_COUNTERS_H

#include "opal/profile/result.h"

#include <jansson.h>

/* `result` has its regions already, in the document's order. */
int read_counters(const json_t *document, struct mpitime_result *result,
                  struct mpitime_error *error);

#endif
