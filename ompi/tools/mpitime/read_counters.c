/* Reads the counts from a result's JSON, trusting nothing in it. */
#include "ompi/tools/mpitime/read_counters.h"
#include "opal/profile/counts.h"

static const double largest_figure = 9e18;

static bool is_figure(double value)
{
    return value >= 0 && value <= largest_figure;
}

static bool is_small(json_int_t number, json_int_t least)
{
    return number >= least && number <= INT32_MAX;
}

static int read_count(const json_t *object, struct mpitime_profile *profile, uint32_t column,
                      uint32_t region)
{
    if (!object || json_is_null(object)) {
        return 0;
    }
    struct mpitime_spread spread;
    double deviation = 0;
    json_int_t ranks = 0;
    json_int_t min_rank = 0;
    json_int_t max_rank = 0;
    if (json_unpack((json_t *)object, "{sI sF sF sF sF sI sI}", "ranks", &ranks, "min", &spread.min,
                    "mean", &spread.mean, "max", &spread.max, "stddev", &deviation, "min_rank",
                    &min_rank, "max_rank", &max_rank) != 0 ||
        !is_small(ranks, 1) || !is_small(min_rank, 0) || !is_small(max_rank, 0) ||
        !is_figure(spread.min) || !is_figure(spread.mean) || !is_figure(spread.max) ||
        !is_figure(deviation)) {
        return EINVAL;
    }
    spread.squares = deviation * deviation * (double)ranks;
    spread.min_rank = (int32_t)min_rank;
    spread.max_rank = (int32_t)max_rank;
    struct mpitime_figures *count = mpitime_counts_add(profile, column, region);
    if (count) {
        *count = (struct mpitime_figures){.ranks = (uint64_t)ranks, .time = spread};
    }
    return count ? 0 : ENOMEM;
}

static int read_counter(const json_t *document, size_t index, struct mpitime_profile *profile,
                        struct mpitime_error *error)
{
    static const char expected[] =
        "should be null, or have ranks, min, mean, max, stddev, min_rank "
        "and max_rank, each 0 or more";
    const json_t *counter = json_array_get(json_object_get(document, "counters"), index);
    const json_t *regions = json_object_get(document, "regions");
    const char *name = json_string_value(json_object_get(counter, "name"));
    if (!name || !*name) {
        return mpitime_fail(error, EINVAL, "counters[%zu].name should be a string", index);
    }
    struct mpitime_profile *counts = mpitime_profile_counts(profile);
    uint32_t column =
        counts ? mpitime_profile_add(counts, MPITIME_NONE, name, MPITIME_KIND_USER) : MPITIME_NONE;
    int status = column == MPITIME_NONE
                     ? ENOMEM
                     : read_count(json_object_get(counter, "run"), profile, column, MPITIME_NONE);
    if (status == EINVAL) {
        return mpitime_fail(error, status, "counters[%zu].run %s", index, expected);
    }
    for (uint32_t region = 0; region < profile->tree.path_count && status == 0; region++) {
        const json_t *all = json_object_get(json_array_get(regions, region), "counters");
        status = read_count(json_object_get(all, name), profile, column, region);
        if (status == EINVAL) {
            return mpitime_fail(error, status, "regions[%u].counters.%.100s %s", region, name,
                                expected);
        }
    }
    return status ? mpitime_fail(error, status, "there is no memory for the counts") : 0;
}

int read_counters(const json_t *document, struct mpitime_result *result,
                  struct mpitime_error *error)
{
    const json_t *counters = json_object_get(document, "counters");
    size_t count = json_array_size(counters);
    if (counters && !json_is_null(counters) &&
        (!json_is_array(counters) || count > MPITIME_MOST_COLUMNS)) {
        return mpitime_fail(error, EINVAL, "counters should be an array of at most %d",
                            MPITIME_MOST_COLUMNS);
    }
    int status = 0;
    for (size_t i = 0; i < count && status == 0; i++) {
        status = read_counter(document, i, &result->profile, error);
    }
    return status;
}
