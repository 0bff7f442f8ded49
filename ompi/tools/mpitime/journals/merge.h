/* Makes a job's result of its journals. */
#ifndef MPITIME_JOURNALS_MERGE_H
#define MPITIME_JOURNALS_MERGE_H

#include "ompi/tools/mpitime/journals/jobs.h"
#include "opal/profile/result.h"

/* A journal that can't be used is added to the index's damage, and its rank counts as missing.
 * ENOENT if none can. *date becomes the mean moment up to which the ranks' figures hold. The caller
 * frees `result` in any case. */
int journals_merge(const struct journaled_job *job, struct journal_index *index,
                   struct mpitime_result *result, uint64_t *date);

#endif
