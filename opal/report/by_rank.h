/* The ranks' times in the heaviest regions, in JSON. */
#ifndef MPITIME_REPORT_BY_RANK_H
#define MPITIME_REPORT_BY_RANK_H

#include "opal/report/json.h"
#include "opal/report/render.h"

/* Adds a member to a region's open object, if the region is one of them. */
static inline void mpitime_json_by_rank(struct mpitime_buffer *out,
                                        const struct mpitime_result *result, uint32_t path)
{
    int slot = mpitime_heaviest_slot(&result->job.heaviest, path);
    if (slot < 0 || result->rank_count < 2) {
        return;
    }
    for (size_t rank = 0; rank < result->rank_count; rank++) {
        mpitime_json_real(out, rank > 0 ? "," : ", \"self_by_rank\": [",
                          mpitime_rank_times_get(&result->ranks[rank].times, slot));
    }
    mpitime_buffer_text(out, "]");
}

#endif
