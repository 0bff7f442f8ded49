/* Reads the ranks' times in the heaviest regions from a result's JSON. */
#ifndef MPITIME_COMMAND_READ_BY_RANK_H
#define MPITIME_COMMAND_READ_BY_RANK_H

#include "opal/profile/result.h"

#include <jansson.h>

/* `result` has its ranks already, and its regions in the document's order. */
int read_by_rank(const json_t *document, struct mpitime_result *result,
                 struct mpitime_error *error);

#endif
