/* Reads the ranks' times in the heaviest regions, trusting nothing in them. */
#include "ompi/tools/mpitime/read_by_rank.h"

static const double largest_figure = 9e18;

static int read_times(const json_t *times, uint32_t path, struct mpitime_result *result,
                      struct mpitime_error *error)
{
    struct mpitime_heaviest *heaviest = &result->job.heaviest;
    if (!json_is_array(times) || json_array_size(times) != result->rank_count) {
        return mpitime_fail(error, EINVAL,
                            "regions[%u].self_by_rank should be an array as long as ranks", path);
    }
    if (heaviest->count == MPITIME_MOST_HEAVIEST) {
        return mpitime_fail(error, EINVAL,
                            "regions[%u].self_by_rank is one too many: at most %d regions have it",
                            path, MPITIME_MOST_HEAVIEST);
    }
    int slot = (int)heaviest->count;
    heaviest->paths[heaviest->count++] = path;
    for (size_t rank = 0; rank < result->rank_count; rank++) {
        const json_t *time = json_array_get(times, rank);
        double self = json_number_value(time);
        if (json_is_number(time) && self >= 0 && self <= largest_figure) {
            mpitime_rank_times_set(&result->ranks[rank].times, slot, self);
        } else if (!json_is_null(time)) {
            return mpitime_fail(error, EINVAL,
                                "regions[%u].self_by_rank[%zu] should be null or a number, 0 or "
                                "more",
                                path, rank);
        }
    }
    return 0;
}

int read_by_rank(const json_t *document, struct mpitime_result *result, struct mpitime_error *error)
{
    const json_t *regions = json_object_get(document, "regions");
    int status = 0;
    for (uint32_t path = 0; path < result->profile.tree.path_count && status == 0; path++) {
        const json_t *times = json_object_get(json_array_get(regions, path), "self_by_rank");
        status = times && !json_is_null(times) ? read_times(times, path, result, error) : 0;
    }
    return status;
}
