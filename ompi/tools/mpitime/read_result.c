/* Reads a result from its JSON, trusting nothing in it. */
#include "ompi/tools/mpitime/read_result.h"
#include "ompi/tools/mpitime/read_by_rank.h"
#include "ompi/tools/mpitime/read_counters.h"
#include "ompi/tools/mpitime/read_placement.h"
#include "ompi/tools/mpitime/read_prediction.h"
#include "opal/profile/unit.h"
#include "opal/util/file.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGEST_FILE_MB = 1024
};

static const double largest_figure = 9e18;

/* The first fault is kept, and reading goes on with harmless values, so callers check once. */
struct reader {
    struct mpitime_result *result;
    struct mpitime_error *error;
    int status;
};

/* A JSON value, and the way to it. */
struct place {
    const json_t *value;
    const struct place *parent;
    const char *key; /* null in an array */
    size_t index;
};

static struct place member(const struct place *object, const char *key)
{
    return (struct place){json_object_get(object->value, key), object, key, 0};
}

static struct place element(const struct place *array, size_t index)
{
    return (struct place){json_array_get(array->value, index), array, NULL, index};
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the format */
static void name_place(struct mpitime_buffer *out, const struct place *place)
{
    if (place->parent) {
        name_place(out, place->parent);
        if (place->key) {
            mpitime_buffer_printf(out, "%s%s", out->length ? "." : "", place->key);
        } else {
            mpitime_buffer_printf(out, "[%zu]", place->index);
        }
    }
}

/* Returns `holds`. */
static bool expect(struct reader *reader, bool holds, const struct place *place, const char *what)
{
    if (!holds && reader->status == 0) {
        struct mpitime_buffer name = {0};
        name_place(&name, place);
        reader->status =
            mpitime_fail(reader->error, EINVAL, "%s %s be %s", mpitime_buffer_string(&name),
                         place->value ? "should" : "is missing; it should", what);
        mpitime_buffer_free(&name);
    }
    return holds;
}

static bool is_absent(const struct place *place)
{
    return !place->value || json_is_null(place->value);
}

static double number(struct reader *reader, struct place place, double most)
{
    double value = json_number_value(place.value);
    bool fits =
        expect(reader, json_is_number(place.value) && value >= 0, &place, "a number, 0 or more") &&
        expect(reader, value <= most, &place, "smaller");
    return fits ? value : 0;
}

static double figure(struct reader *reader, struct place place)
{
    return is_absent(&place) ? MPITIME_UNMEASURED : number(reader, place, largest_figure);
}

/* jq writes large integers as reals. */
static uint64_t count(struct reader *reader, struct place place, double most)
{
    double value = number(reader, place, most);
    expect(reader, value == (double)(uint64_t)value, &place, "a whole number");
    return json_is_integer(place.value) && value > 0 ? (uint64_t)json_integer_value(place.value)
                                                     : (uint64_t)value;
}

static const char *text(struct reader *reader, struct place place)
{
    return expect(reader, json_is_string(place.value), &place, "a string")
               ? json_string_value(place.value)
               : "";
}

static const char *optional_text(struct reader *reader, struct place place)
{
    return is_absent(&place) ? "" : text(reader, place);
}

static size_t length(struct reader *reader, const struct place *place, bool required)
{
    expect(reader, json_is_array(place->value) || (!required && is_absent(place)), place,
           "an array");
    return json_array_size(place->value);
}

static void read_strings(struct reader *reader, struct place array, struct mpitime_buffer *list)
{
    for (size_t i = 0; i < length(reader, &array, false); i++) {
        mpitime_strings_add(list, text(reader, element(&array, i)));
    }
}

static void read_pairs(struct reader *reader, struct place object, struct mpitime_buffer *list)
{
    expect(reader, json_is_object(object.value) || is_absent(&object), &object, "an object");
    json_t *members = (json_t *)object.value;
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const json_t *value = json_object_iter_value(at);
        char *spelt = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
        mpitime_buffer_printf(list, "%s=", json_object_iter_key(at));
        mpitime_strings_add(list, json_is_string(value) ? json_string_value(value)
                                  : spelt               ? spelt
                                                        : "");
        free(spelt);
    }
}

/* The ratios are those of one imaginary rank whose span is 1. */
static struct mpitime_work read_efficiency(struct reader *reader, struct place place)
{
    struct place whole = member(&place, "parallel");
    struct place part = member(&place, "communication");
    double parallel = figure(reader, whole);
    double communication = figure(reader, part);
    expect(reader, communication <= 1, &part, "at most 1");
    expect(reader, parallel <= communication, &whole, "at most the communication efficiency");
    if (!mpitime_is_measured(parallel) || !mpitime_is_measured(communication)) {
        return (struct mpitime_work){0};
    }
    return (struct mpitime_work){1, parallel, communication, 1};
}

static void read_job(struct reader *reader, const struct place *top)
{
    struct mpitime_result *result = reader->result;
    struct mpitime_job *job = &result->job;
    struct place place = member(top, "job");
    struct place phases = member(&place, "phases");
    struct place overhead = member(&place, "overhead");
    struct place complete = member(&place, "complete");
    struct place ranks = member(&place, "ranks");
    struct place nodes = member(&place, "nodes");
    struct place timer = member(top, "timer");
    struct place unit = member(&timer, "unit");
    expect(reader, json_is_object(place.value), &place, "an object");
    expect(reader, json_is_boolean(complete.value), &complete, "true or false");
    MPITIME_COPY_TEXT(job->unit, text(reader, unit));
    expect(reader, strcmp(job->unit, MPITIME_UNIT_SECONDS) == 0 || mpitime_job_counts(job), &unit,
           "\"s\" or \"instructions\"");

    MPITIME_COPY_TEXT(job->id, optional_text(reader, member(&place, "id")));
    MPITIME_COPY_TEXT(job->start, optional_text(reader, member(&place, "start")));
    MPITIME_COPY_TEXT(job->user, optional_text(reader, member(&place, "user")));
    MPITIME_COPY_TEXT(job->mpi, optional_text(reader, member(&place, "mpi")));
    MPITIME_COPY_TEXT(job->mpitime, optional_text(reader, member(&place, "mpitime")));
    MPITIME_COPY_TEXT(job->timer, optional_text(reader, member(&timer, "name")));
    job->ranks = is_absent(&ranks) ? 0 : (int)count(reader, ranks, INT_MAX);
    job->nodes = is_absent(&nodes) ? 0 : (int)count(reader, nodes, INT_MAX);
    job->complete = json_is_true(complete.value);
    job->wall = figure(reader, member(&place, "wall"));
    for (int phase = 0; phase < MPITIME_PHASE_COUNT; phase++) {
        job->phases[phase] = figure(reader, member(&phases, mpitime_phase_names[phase].key));
    }
    struct place before_init = member(&place, "before_init");
    job->loading = figure(reader, member(&before_init, "loading"));
    job->own_code = figure(reader, member(&before_init, "program"));
    read_strings(reader, member(&place, "transports"), &result->components);
    job->clock_cost = figure(reader, member(&overhead, "clock"));
    job->report_cost = figure(reader, member(&overhead, "report"));
    job->work = read_efficiency(reader, member(top, "efficiency"));
    read_strings(reader, member(&place, "command"), &result->command);
    read_strings(reader, member(top, "warnings"), &result->warnings);
    read_pairs(reader, member(&place, "parameters"), &result->parameters);
    read_pairs(reader, member(&place, "labels"), &result->labels);
}

static void read_advice(struct reader *reader, struct place array)
{
    struct mpitime_job *job = &reader->result->job;
    job->advice_count = MPITIME_MIN(length(reader, &array, false), (size_t)MPITIME_MOST_ADVICE);
    for (size_t i = 0; i < job->advice_count; i++) {
        struct mpitime_advice *advice = &job->advice[i];
        struct place place = element(&array, i);
        struct mpitime_buffer settings = {0};
        MPITIME_COPY_TEXT(advice->text, text(reader, member(&place, "text")));
        advice->saves = figure(reader, member(&place, "saves"));
        advice->by_environment = json_object_size(member(&place, "env").value) > 0;
        read_pairs(reader, member(&place, "mca"), &settings);
        for (size_t at = 0; at + 1 < settings.length; at++) {
            if (!settings.data[at]) {
                settings.data[at] = ' ';
            }
        }
        MPITIME_COPY_TEXT(advice->settings, mpitime_buffer_string(&settings));
        mpitime_buffer_free(&settings);
    }
}

static struct mpitime_spread read_spread(struct reader *reader, struct place place, uint64_t ranks)
{
    struct mpitime_spread spread;
    spread.min = number(reader, member(&place, "min"), largest_figure);
    spread.mean = number(reader, member(&place, "mean"), largest_figure);
    spread.max = number(reader, member(&place, "max"), largest_figure);
    double deviation = number(reader, member(&place, "stddev"), largest_figure);
    spread.squares = deviation * deviation * (double)ranks;
    spread.min_rank = (int32_t)count(reader, member(&place, "min_rank"), INT32_MAX);
    spread.max_rank = (int32_t)count(reader, member(&place, "max_rank"), INT32_MAX);
    return spread;
}

static struct mpitime_figures read_figures(struct reader *reader, const struct place *place)
{
    struct place call = member(place, "call");
    struct place ranks = member(place, "ranks");
    struct mpitime_figures figures;
    figures.ranks = count(reader, ranks, INT32_MAX);
    expect(reader, figures.ranks > 0, &ranks, "1 or more");
    struct place lanes = member(place, "threads");
    figures.lanes = is_absent(&lanes) ? figures.ranks : count(reader, lanes, largest_figure);
    figures.calls = count(reader, member(place, "calls"), largest_figure);
    figures.bytes = count(reader, member(place, "bytes"), largest_figure);
    figures.time = read_spread(reader, member(place, "time"), figures.ranks);
    figures.self = read_spread(reader, member(place, "self"), figures.ranks);
    figures.thread_time = number(reader, member(place, "thread_time"), largest_figure);
    figures.shortest = number(reader, member(&call, "min"), largest_figure);
    figures.longest = number(reader, member(&call, "max"), largest_figure);
    figures.work = read_efficiency(reader, member(place, "efficiency"));
    return figures;
}

static enum mpitime_kind read_kind(struct reader *reader, const struct place *owner)
{
    struct place place = member(owner, "kind");
    const char *name = text(reader, place);
    for (enum mpitime_kind kind = 0; kind < MPITIME_KIND_COUNT; kind++) {
        if (strcmp(name, mpitime_kind_names[kind]) == 0) {
            return kind;
        }
    }
    expect(reader, false, &place, "user, mpi, runtime or lock");
    return MPITIME_KIND_USER;
}

/* A path doesn't give its ancestors' kinds. Of namesakes, the later is the parent. */
static uint32_t find_ancestor(const struct mpitime_tree *tree, uint32_t parent, const char *name)
{
    uint32_t latest = MPITIME_NONE;
    for (enum mpitime_kind kind = 0; kind < MPITIME_KIND_COUNT; kind++) {
        uint32_t path = mpitime_tree_find(tree, parent, name, kind);
        latest = path != MPITIME_NONE && (latest == MPITIME_NONE || path > latest) ? path : latest;
    }
    return latest;
}

static void read_region(struct reader *reader, struct place place)
{
    struct mpitime_profile *profile = &reader->result->profile;
    struct place names = member(&place, "path");
    size_t depth = length(reader, &names, true);
    expect(reader, depth >= 1 && depth <= MPITIME_MOST_LEVELS, &names, "1 to 1024 names");
    uint32_t path = MPITIME_NONE;
    for (size_t level = 0; level + 1 < depth && reader->status == 0; level++) {
        path = find_ancestor(&profile->tree, path, text(reader, element(&names, level)));
        expect(reader, path != MPITIME_NONE, &place, "listed after its parent");
    }
    enum mpitime_kind kind = read_kind(reader, &place);
    struct mpitime_figures figures = read_figures(reader, &place);
    if (reader->status == 0) {
        path = mpitime_profile_add(profile, path, text(reader, element(&names, depth - 1)), kind);
        if (expect(reader, path != MPITIME_NONE, &place, "small enough for the memory here") &&
            expect(reader, profile->regions.at[path].ranks == 0, &place, "listed once")) {
            profile->regions.at[path] = figures;
        }
    }
}

static void read_total(struct reader *reader, struct place place)
{
    struct mpitime_profile *profile = &reader->result->profile;
    uint32_t name = mpitime_tree_find_name(&profile->tree, text(reader, member(&place, "name")),
                                           read_kind(reader, &place));
    struct mpitime_figures figures = read_figures(reader, &place);
    if (name != MPITIME_NONE) { /* its regions may have been filtered out */
        profile->totals.at[name] = figures;
    }
}

static void read_ranks(struct reader *reader, struct place array)
{
    struct mpitime_result *result = reader->result;
    size_t ranks = length(reader, &array, true);
    const struct mpitime_job *job = &result->job;
    expect(reader, ranks == (size_t)job->ranks || !job->complete, &array,
           "as long as job.ranks says");
    result->ranks = calloc(ranks + 1, sizeof *result->ranks);
    if (!expect(reader, result->ranks, &array, "small enough for the memory here")) {
        return;
    }
    for (; result->rank_count < ranks; result->rank_count++) {
        struct mpitime_rank *rank = &result->ranks[result->rank_count];
        struct place place = element(&array, result->rank_count);
        struct place own_number = member(&place, "rank");
        expect(reader, count(reader, own_number, INT32_MAX) == result->rank_count, &own_number,
               "its position in the array");
        mpitime_rank_start(rank);
        MPITIME_COPY_TEXT(rank->host, optional_text(reader, member(&place, "host")));
        MPITIME_COPY_TEXT(rank->timer, optional_text(reader, member(&place, "timer")));
        rank->wall = figure(reader, member(&place, "wall"));
        rank->phases[MPITIME_PHASE_COMPUTE] = figure(reader, member(&place, "compute"));
        rank->phases[MPITIME_PHASE_MPI] = figure(reader, member(&place, "mpi"));
    }
}

static void read_threads(struct reader *reader, struct place array)
{
    for (size_t i = 0; i < length(reader, &array, false) && reader->status == 0; i++) {
        struct place place = element(&array, i);
        struct place id = member(&place, "id");
        struct place threads = member(&place, "count");

        struct mpitime_thread thread = {.is_mpi = json_is_true(member(&place, "mpi").value)};
        thread.rank = (int32_t)count(reader, member(&place, "rank"), INT32_MAX);
        thread.id = is_absent(&id) ? MPITIME_NONE : (uint32_t)count(reader, id, UINT32_MAX);
        thread.count = is_absent(&threads) ? 1 : (uint32_t)count(reader, threads, INT32_MAX);
        expect(reader, thread.count > 0, &threads, "1 or more");
        MPITIME_COPY_TEXT(thread.name, optional_text(reader, member(&place, "name")));
        thread.lifetime = figure(reader, member(&place, "lifetime"));
        thread.lock_wait = number(reader, member(&place, "lock_wait"), largest_figure);
        thread.idle_wait = figure(reader, member(&place, "idle_wait"));
        mpitime_buffer_add(&reader->result->threads, &thread, sizeof thread);
    }
}

static void read_place(struct reader *reader, struct place rank, struct mpitime_place *place)
{
    struct place state = member(&rank, "state");
    struct place names = member(&rank, "open");
    struct place seconds = member(&rank, "open_for");
    for (enum mpitime_fate fate = 0; fate < MPITIME_FATE_COUNT; fate++) {
        place->fate = strcmp(text(reader, state), mpitime_fate_names[fate]) ? place->fate : fate;
    }
    size_t depth = length(reader, &names, false);
    expect(reader, depth <= MPITIME_MOST_LEVELS, &names, "at most 1024 names");
    for (size_t level = 0; level < depth && reader->status == 0; level++) {
        place->path = mpitime_tree_add(&reader->result->places.paths, place->path,
                                       text(reader, element(&names, level)), MPITIME_KIND_USER);
    }
    place->seconds = is_absent(&seconds) ? 0 : figure(reader, seconds);
    place->lower_bound = json_is_true(member(&rank, "lower_bound").value);
}

static void read_places(struct reader *reader, struct place job, struct place ranks)
{
    struct mpitime_places *places = &reader->result->places;
    struct place first_rank = element(&ranks, 0);
    struct place first_to_end = member(&job, "first_to_end");
    if (reader->result->job.complete || !member(&first_rank, "state").value ||
        !expect(reader, mpitime_places_start(places, reader->result->rank_count) == 0, &ranks,
                "small enough for the memory here")) {
        return;
    }
    for (size_t i = 0; i < places->count; i++) {
        read_place(reader, element(&ranks, i), &places->at[i]);
    }
    if (!is_absent(&first_to_end)) {
        places->first_to_end = (int)count(reader, first_to_end, (double)places->count - 1);
    }
}

static int read_document(struct reader *reader, const struct place *top)
{
    const char *format = json_string_value(member(top, "format").value);
    if (!format || strcmp(format, "mpitime") != 0) {
        return mpitime_fail(reader->error, EINVAL,
                            "not a result of mpitime: it lacks \"format\": \"mpitime\"");
    }
    uint64_t version = count(reader, member(top, "version"), INT_MAX);
    if (version > MPITIME_RESULT_VERSION) {
        return mpitime_fail(reader->error, EINVAL,
                            "the result has version %d, and this mpitime reads up to version %d. "
                            "Use a newer one.",
                            (int)version, MPITIME_RESULT_VERSION);
    }
    read_job(reader, top);
    read_advice(reader, member(top, "advice"));
    struct place regions = member(top, "regions");
    for (size_t i = 0; i < length(reader, &regions, true) && reader->status == 0; i++) {
        read_region(reader, element(&regions, i));
    }
    struct place totals = member(top, "totals");
    for (size_t i = 0; i < length(reader, &totals, false) && reader->status == 0; i++) {
        read_total(reader, element(&totals, i));
    }
    read_ranks(reader, member(top, "ranks"));
    read_threads(reader, member(top, "threads"));
    read_places(reader, member(top, "job"), member(top, "ranks"));
    return reader->status;
}

int read_result(const char *path, struct mpitime_result *result, struct mpitime_error *error)
{
    mpitime_result_start(result);
    struct mpitime_buffer file = {0};
    int status = mpitime_file_read(path, (size_t)LARGEST_FILE_MB << 20, &file);
    if (status != 0) {
        mpitime_buffer_free(&file);
        return status == EFBIG
                   ? mpitime_fail(error, status, "larger than the limit of %d MiB", LARGEST_FILE_MB)
                   : mpitime_fail(error, status, "%s", strerror(status));
    }
    const char *start = mpitime_buffer_string(&file);
    size_t skipped = mpitime_byte_order_mark_length(start);
    json_error_t fault;
    json_t *document = json_loadb(start + skipped, file.length - skipped, 0, &fault);
    mpitime_buffer_free(&file);
    if (!document) {
        bool cut = json_error_code(&fault) == json_error_premature_end_of_input;
        return mpitime_fail(error, EINVAL, "line %d, column %d: %s: %s", fault.line, fault.column,
                            cut ? "the file is cut short" : "not valid JSON", fault.text);
    }
    status = read_document(&(struct reader){result, error, 0}, &(struct place){.value = document});
    status = status ? status : read_placement(document, result, error);
    status = status ? status : read_counters(document, result, error);
    status = status ? status : read_prediction(document, result, error);
    status = status ? status : read_by_rank(document, result, error);
    json_decref(document);
    return status;
}
