/* Reads what a prediction adds to a result's JSON. */
#ifndef MPITIME_COMMAND_READ_PREDICTION_H
#define MPITIME_COMMAND_READ_PREDICTION_H

#include "opal/profile/result.h"

#include <jansson.h>

/* `result` has its job's facts already. */
int read_prediction(const json_t *document, struct mpitime_result *result,
                    struct mpitime_error *error);

#endif
