/* Reads what a prediction adds to a result's JSON, trusting nothing in it. */
#include "ompi/tools/mpitime/read_prediction.h"
#include "opal/report/prediction.h"

static const double largest_figure = 9e18;

/* These give a harmless value for a bad one, and note its key in `fault`. */
static double number(const json_t *object, const char *key, const char **fault)
{
    const json_t *value = json_object_get(object, key);
    double figure = json_number_value(value);
    if (json_is_number(value) && figure >= 0 && figure <= largest_figure) {
        return figure;
    }
    *fault = key;
    return 0;
}

static double figure(const json_t *object, const char *key, const char **fault)
{
    return json_is_null(json_object_get(object, key)) ? MPITIME_UNMEASURED
                                                      : number(object, key, fault);
}

static const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static int read_site(const json_t *object, size_t index, struct mpitime_prediction *prediction,
                     struct mpitime_error *error)
{
    const char *fault = NULL;
    struct mpitime_site_figures site = {0};
    while (site.kind < MPITIME_SITE_KIND_COUNT &&
           strcmp(text(object, "kind"), mpitime_site_kind_names[site.kind]) != 0) {
        site.kind++;
    }
    if (site.kind == MPITIME_SITE_KIND_COUNT) {
        return mpitime_fail(error, EINVAL,
                            "prediction.sites[%zu].kind should be local, global or delay", index);
    }
    MPITIME_COPY_TEXT(site.file, text(object, "file"));
    MPITIME_COPY_TEXT(site.tag, text(object, "tag"));
    site.line = (uint32_t)(uint64_t)number(object, "line", &fault);
    site.ranks = (uint64_t)number(object, "ranks", &fault);
    site.samples = (uint64_t)number(object, "samples", &fault);
    site.skipped = (uint64_t)number(object, "skipped", &fault);
    site.mean = figure(object, "mean", &fault);
    site.error = figure(object, "error", &fault);
    site.charged = number(object, "charged", &fault);
    if (fault) {
        return mpitime_fail(error, EINVAL, "prediction.sites[%zu].%s should be a number, 0 or more",
                            index, fault);
    }
    mpitime_buffer_add(&prediction->sites, &site, sizeof site);
    return prediction->sites.error ? mpitime_fail(error, ENOMEM, "out of memory") : 0;
}

int read_prediction(const json_t *document, struct mpitime_result *result,
                    struct mpitime_error *error)
{
    const json_t *object = json_object_get(document, "prediction");
    const json_t *sites = json_object_get(object, "sites");
    const json_t *unpredicted = json_object_get(object, "unpredicted");
    bool predicted = json_is_true(json_object_get(json_object_get(document, "job"), "predicted"));
    if (!predicted || (!object && mpitime_has_virtual_times(result))) {
        return 0;
    }
    if (!json_is_array(sites) || !json_is_object(unpredicted)) {
        return mpitime_fail(error, EINVAL,
                            "job.predicted is true, so prediction should be an object with sites "
                            "and unpredicted");
    }
    const char *fault = NULL;
    struct mpitime_prediction_totals *totals = &result->prediction.totals;
    totals->ranks = 1;
    totals->wall = result->job.wall;
    totals->real = number(object, "real", &fault);
    totals->error = figure(object, "error", &fault);
    for (int cause = 0; cause < MPITIME_UNPREDICTED_COUNT; cause++) {
        totals->unpredicted[cause] =
            (uint64_t)number(unpredicted, mpitime_unpredicted_names[cause].key, &fault);
    }
    int status = fault ? mpitime_fail(error, EINVAL,
                                      "in prediction, %s should be a number, 0 or more", fault)
                       : 0;
    for (size_t i = 0; i < json_array_size(sites) && status == 0; i++) {
        status = read_site(json_array_get(sites, i), i, &result->prediction, error);
    }
    return status;
}
