/* The facts of a job that are not measurements: who, when, and with which settings. */
#ifndef MPITIME_REPORT_DESCRIBE_H
#define MPITIME_REPORT_DESCRIBE_H

#include "opal/profile/result.h"

/* Fills in the id, start, user, version, parameters and labels for a job that started at `date`,
 * in `folder`. The id is the scheduler's job and step if `owns_step`, which at most one process of
 * a step may claim; otherwise the process's own number makes it unique. */
void mpitime_describe_job(struct mpitime_result *result, uint64_t date, const char *folder,
                          bool owns_step);

#endif
