/* Reads the ranks' placement from a result's JSON, trusting nothing in it. */
#include "ompi/tools/mpitime/read_placement.h"

struct source {
    const json_t *object;
    const char *key, *expected; /* of the last fault */
};

/* Null if it was not measured. */
static const json_t *member(const struct source *source, const char *key)
{
    const json_t *value = json_object_get(source->object, key);
    return json_is_null(value) ? NULL : value;
}

static void refuse(struct source *source, const char *key, const char *expected)
{
    source->key = key;
    source->expected = expected;
}

static struct mpitime_set read_set(struct source *source, const char *key, size_t size)
{
    struct mpitime_set set = {0};
    const json_t *value = member(source, key);
    if (value &&
        (!json_is_string(value) || mpitime_set_parse(&set, json_string_value(value), size) != 0)) {
        refuse(source, key, "a list of small numbers, such as \"0-3,8\"");
    }
    return set;
}

static int32_t read_count(struct source *source, const char *key)
{
    const json_t *value = member(source, key);
    double count = json_number_value(value); /* some tools write 1 as 1.0 */
    if (value && (count < 1 || count > INT32_MAX || count != (int32_t)count)) {
        refuse(source, key, "a whole number, 1 or more");
        return 0;
    }
    return (int32_t)count;
}

static void read_seat(struct source *source, struct mpitime_seat *seat)
{
    const json_t *bound = member(source, "bound");
    if (bound && !json_is_boolean(bound)) {
        refuse(source, "bound", "true or false");
    }
    seat->bound = json_is_true(bound);
    seat->cpus = read_set(source, "cpus", MPITIME_SET_SIZE);
    seat->cores = read_set(source, "cores", MPITIME_SET_SIZE);
    seat->packages = read_set(source, "packages", MPITIME_WORD_BITS).words[0];
    seat->numa_nodes = read_set(source, "numa_nodes", MPITIME_WORD_BITS).words[0];
    seat->node_cores = read_count(source, "node_cores");
    seat->threads = read_count(source, "threads");
}

int read_placement(const json_t *document, struct mpitime_result *result,
                   struct mpitime_error *error)
{
    const json_t *ranks = json_object_get(document, "ranks");
    for (size_t i = 0; i < result->rank_count; i++) {
        struct source source = {.object = json_object_get(json_array_get(ranks, i), "placement")};
        read_seat(&source, &result->ranks[i].seat);
        if (source.key) {
            return mpitime_fail(error, EINVAL, "ranks[%zu].placement.%s should be %s", i,
                                source.key, source.expected);
        }
    }
    return 0;
}
