/* Turns one rank's samples into its functions and stacks. */
#include "opal/journal/snapshot.h"
#include "opal/modules/functions/addresses.h"
#include "opal/modules/functions/section.h"
#include "opal/symbols/source.h"
#include "opal/util/warnings.h"

#include <stdio.h>

enum {
    HEAVIEST_OF_A_RANK = 16,
    START_UP_FRAMES = 3 /* _start, and two of libc's */
};

/* A function on a stack: its paths in the two trees. An inlined one has an entry of its own. */
struct entry {
    uint32_t caller; /* an entry, or MPITIME_NONE */
    uint32_t stack, function, line;
    enum mpitime_library_kind kind;
};

/* What a stored frame has become. */
struct outcome {
    uint32_t entry; /* its innermost */
    uint32_t root;  /* a frame */
    uint32_t depth;
    bool is_cut;
    bool is_in_mpi;
    uint32_t
        untimed; /* the entry of the MPI call that it lies in, unless that is a local one; or 0 */
};

struct builder {
    mpitime_view journal;
    const struct mpitime_samples *samples;
    struct mpitime_names *names;
    struct mpitime_map nodes; /* of the journal's call trees, by their offsets */
    struct mpitime_functions *all;
    struct mpitime_buffer entries, key, chain;
    struct outcome *outcomes;
    uint32_t untimed; /* the entry of a heavy call that was not timed */
    uint64_t untimed_periods;
};

static struct entry *entry_at(const struct builder *builder, uint32_t number)
{
    return (struct entry *)(void *)builder->entries.data + number;
}

static int status_of(const struct builder *builder)
{
    return builder->entries.error || builder->key.error || builder->chain.error ||
                   builder->all->stacks.tree.error || builder->all->functions.tree.error
               ? ENOMEM
               : 0;
}

static uint32_t add_entry(struct builder *builder, struct entry entry)
{
    mpitime_buffer_add(&builder->entries, &entry, sizeof entry);
    return status_of(builder) ? 0 : (uint32_t)(builder->entries.length / sizeof entry) - 1;
}

/* The function is that of `builder->key`. */
static uint32_t add_function(struct builder *builder, uint32_t caller, const char *line,
                             enum mpitime_library_kind kind)
{
    struct mpitime_functions *all = builder->all;
    const char *key = mpitime_buffer_string(&builder->key);
    struct entry entry = {.caller = caller, .line = MPITIME_NONE, .kind = kind};
    entry.function =
        mpitime_function_tree_add(&all->functions, MPITIME_NONE, key, MPITIME_STACK_FUNCTION);
    if (strcmp(line, "0") != 0) {
        entry.line = mpitime_function_tree_add(&all->functions, entry.function, line,
                                               MPITIME_STACK_FUNCTION);
    }
    entry.stack = mpitime_function_tree_add(&all->stacks, entry_at(builder, caller)->stack, key,
                                            MPITIME_STACK_FUNCTION);
    return add_entry(builder, entry);
}

/* An entry that is only a place in the stacks. */
static uint32_t add_place(struct builder *builder, uint32_t stack)
{
    return add_entry(builder, (struct entry){MPITIME_NONE, stack, MPITIME_NONE, MPITIME_NONE,
                                             MPITIME_LIBRARY_UNKNOWN});
}

static uint32_t add_region(struct builder *builder, uint32_t offset)
{
    struct mpitime_tree path = {0};
    if (mpitime_map_find(&builder->nodes, offset)) {
        mpitime_snapshot_path(builder->journal, mpitime_view_node(builder->journal, offset), &path,
                              MPITIME_NONE);
    }
    uint32_t stack = MPITIME_NONE;
    for (uint32_t level = 0; level < path.path_count; level++) {
        stack = mpitime_function_tree_add(&builder->all->stacks, stack,
                                          mpitime_tree_text(&path, level), MPITIME_STACK_REGION);
    }
    builder->key.error = builder->key.error ? builder->key.error : path.error;
    mpitime_tree_free(&path);
    return add_place(builder, stack);
}

static uint32_t add_address(struct builder *builder, uint32_t frame, uint32_t caller)
{
    enum mpitime_library_kind kind =
        mpitime_library_kind(mpitime_frame_object(builder->samples, frame));
    builder->chain.length = 0;
    mpitime_names_list(builder->names, frame, &builder->chain);
    MPITIME_EACH_STRING (text, &builder->chain) {
        const char *line = strrchr(text, MPITIME_FIELD_END);
        builder->key.length = 0;
        mpitime_buffer_add(&builder->key, text, (size_t)(line - text));
        caller = status_of(builder) ? caller : add_function(builder, caller, line + 1, kind);
    }
    return caller;
}

/* Whether a caller would only be noise: our hooks, and the code that starts a process or a thread.
 */
static bool is_hidden(const struct mpitime_samples *samples, uint32_t frame,
                      const struct outcome *outcome)
{
    enum mpitime_library_kind kind = mpitime_library_kind(mpitime_frame_object(samples, frame));
    bool is_start_up = !outcome->is_cut && outcome->depth <= START_UP_FRAMES &&
                       (outcome->depth == 1 || kind == MPITIME_LIBRARY_LIBC);
    return is_start_up || kind == MPITIME_LIBRARY_MPITIME;
}

/* A function that calls itself has the time only once. */
static void add_time(struct builder *builder, uint32_t innermost, double seconds)
{
    struct mpitime_function_tree *functions = &builder->all->functions;
    for (int pass = 0; pass < 2; pass++) {
        for (const struct entry *entry = entry_at(builder, innermost);
             entry->function != MPITIME_NONE; entry = entry_at(builder, entry->caller)) {
            const uint32_t paths[] = {entry->function, entry->line};
            for (size_t i = 0; i < MPITIME_COUNT(paths) && paths[i] != MPITIME_NONE; i++) {
                struct mpitime_spread *time = &mpitime_function_figures(functions, paths[i])->time;
                time->mean += pass == 1 && time->min_rank ? seconds : 0;
                time->min_rank = pass == 0; /* only a mark, until the spreads are made */
            }
        }
    }
}

static void count_samples(struct builder *builder, const struct mpitime_frame *frame,
                          const struct outcome *outcome, uint32_t innermost)
{
    struct mpitime_functions *all = builder->all;
    const struct entry *entry = entry_at(builder, innermost);
    unsigned flags = builder->samples->frames[outcome->root].function;
    double seconds = (double)frame->periods * (double)builder->samples->period_ns / 1e9;
    struct mpitime_function_figures *figures =
        mpitime_function_figures(&all->functions, entry->function);
    figures->self.mean += seconds;
    figures->alone += flags & MPITIME_SAMPLE_ALONE ? seconds : 0;
    figures->samples += frame->samples;
    if (entry->line != MPITIME_NONE) {
        mpitime_function_figures(&all->functions, entry->line)->self.mean += seconds;
    }
    figures = mpitime_function_figures(&all->stacks, entry->stack);
    figures->self.mean += seconds;
    figures->samples += frame->samples;
    add_time(builder, innermost, seconds);
    double *times = all->sampling.times;
    all->sampling.samples += frame->samples;
    times[flags & MPITIME_SAMPLE_MAIN ? MPITIME_SAMPLED_MAIN : MPITIME_SAMPLED_OTHERS] += seconds;
    times[MPITIME_SAMPLED_CUT] += outcome->is_cut ? seconds : 0;
    times[MPITIME_SAMPLED_KINDS + entry->kind] += seconds;
}

static void fields_of(const struct builder *builder, uint32_t entry,
                      struct mpitime_function_fields *fields)
{
    mpitime_function_fields(
        mpitime_tree_text(&builder->all->functions.tree, entry_at(builder, entry)->function),
        fields);
}

/* Samples are taken only outside timed calls, so the outermost frame in MPI is of one that was not.
 */
static void note_mpi(struct builder *builder, uint32_t frame, uint32_t entry)
{
    struct outcome *outcome = &builder->outcomes[frame];
    uint32_t caller = builder->outcomes[builder->samples->frames[frame].parent].entry;
    if (outcome->is_in_mpi || status_of(builder) != 0 || entry == caller ||
        !mpitime_library_is_mpi(mpitime_frame_object(builder->samples, frame))) {
        return;
    }
    while (entry_at(builder, entry)->caller != caller) { /* to what it is inlined in */
        entry = entry_at(builder, entry)->caller;
    }
    struct mpitime_function_fields fields;
    fields_of(builder, entry, &fields);
    outcome->is_in_mpi = true;
    outcome->untimed = mpitime_function_is_local(fields.name) ? 0 : entry;
}

static void count_untimed(struct builder *builder, const struct mpitime_frame *frame,
                          const struct outcome *outcome)
{
    builder->all->sampling.times[MPITIME_SAMPLED_UNTIMED] +=
        (double)frame->periods * (double)builder->samples->period_ns / 1e9;
    if (frame->periods > builder->untimed_periods) {
        builder->untimed = outcome->untimed;
        builder->untimed_periods = frame->periods;
    }
}

static void warn_of_untimed(const struct builder *builder, struct mpitime_buffer *warnings)
{
    struct mpitime_function_fields call;
    struct mpitime_function_fields caller = {.name = "code that is not known"};
    uint32_t entry = entry_at(builder, builder->untimed)->caller;
    fields_of(builder, builder->untimed, &call);
    if (entry_at(builder, entry)->function != MPITIME_NONE) {
        fields_of(builder, entry, &caller);
    }
    mpitime_warn(warnings,
                 "Samples have found MPI calls that were not timed, such as %.60s from %.60s. "
                 "A call is not timed if it is excluded, or is made by its PMPI_ name or by an "
                 "earlier pointer.",
                 call.name, caller.name);
}

bool mpitime_sampling_misses_calls(const struct mpitime_sampling *sampling)
{
    const double least_share = 0.01;
    const double least_samples = 3;
    const double *times = sampling->times;
    return times[MPITIME_SAMPLED_UNTIMED] * sampling->rate * (double)sampling->ranks >=
               least_samples &&
           times[MPITIME_SAMPLED_UNTIMED] >
               least_share * (times[MPITIME_SAMPLED_COMPUTE] + times[MPITIME_SAMPLED_IN_MPI]);
}

static void add_frame(struct builder *builder, uint32_t number)
{
    const struct mpitime_frame *frame = &builder->samples->frames[number];
    struct outcome *outcome = &builder->outcomes[number];
    bool has_samples = frame->periods > 0;
    *outcome = builder->outcomes[frame->parent];
    outcome->depth++;
    bool is_named = false;
    if (frame->parent && builder->samples->frames[outcome->root].function & MPITIME_SAMPLE_NONE) {
        return;
    }
    if (frame->object == MPITIME_FRAME_REGION) {
        *outcome = (struct outcome){.entry = add_region(builder, frame->address), .root = number};
    } else if (frame->object == MPITIME_FRAME_CUT) {
        outcome->is_cut = true;
        outcome->entry =
            add_place(builder, mpitime_function_tree_add(&builder->all->stacks,
                                                         entry_at(builder, outcome->entry)->stack,
                                                         MPITIME_CUT_NAME, MPITIME_STACK_FUNCTION));
    } else if (outcome->depth <= MPITIME_DEEPEST_STACK + 1 &&
               !is_hidden(builder->samples, number, outcome)) {
        outcome->entry = add_address(builder, number, outcome->entry);
        note_mpi(builder, number, outcome->entry);
        is_named = true;
    }
    if (has_samples && status_of(builder) == 0) {
        uint32_t innermost =
            is_named ? outcome->entry : add_address(builder, number, outcome->entry);
        note_mpi(builder, number, innermost);
        if (outcome->untimed &&
            builder->samples->frames[outcome->root].function & MPITIME_SAMPLE_MAIN) {
            count_untimed(builder, frame, outcome);
        } else if (status_of(builder) == 0) {
            count_samples(builder, frame, outcome, innermost);
            builder->names->stacks[number] = entry_at(builder, innermost)->stack;
        }
    }
}

static void make_spreads(struct mpitime_functions *all, int rank)
{
    struct mpitime_rank_function heaviest[HEAVIEST_OF_A_RANK + 1];
    size_t count = 0;
    for (uint32_t path = 0; path < all->functions.tree.path_count; path++) {
        struct mpitime_function_figures *figures = mpitime_function_figures(&all->functions, path);
        figures->self = mpitime_spread_of(figures->self.mean, rank);
        figures->time = mpitime_spread_of(figures->time.mean, rank);
        if (all->functions.tree.paths[path].parent == MPITIME_NONE && figures->self.mean > 0) {
            size_t place = count;
            for (; place > 0 && heaviest[place - 1].self < figures->self.mean; place--) {
                heaviest[place] = heaviest[place - 1];
            }
            heaviest[place] = (struct mpitime_rank_function){rank, path, figures->self.mean};
            count += count < HEAVIEST_OF_A_RANK;
        }
    }
    if (count < HEAVIEST_OF_A_RANK) {
        heaviest[count++] = (struct mpitime_rank_function){rank, MPITIME_ALL_LISTED, 0};
    }
    mpitime_buffer_add(&all->by_rank, heaviest, count * sizeof *heaviest);
}

static int prepare(struct builder *builder, uint32_t frame_count)
{
    builder->outcomes = calloc((size_t)frame_count + 1, sizeof *builder->outcomes);
    bool has_memory = builder->all && builder->outcomes;
    MPITIME_EACH_THREAD (thread, builder->journal) {
        MPITIME_EACH_NODE (node, builder->journal, thread) {
            has_memory =
                has_memory &&
                mpitime_map_add(&builder->nodes,
                                (uint64_t)((const char *)node - (const char *)builder->journal));
        }
    }
    return has_memory ? 0 : ENOMEM;
}

/* The constant rate whose errors would be the same. A sample that stands for `stride` periods adds
 * the square of that to the variance. */
static double rate_of(const struct mpitime_samples *samples)
{
    double periods = 0;
    double count = 0;
    for (uint32_t number = 1; number < samples->frame_count; number++) {
        periods += (double)samples->frames[number].periods;
        count += samples->frames[number].samples;
    }
    double stride = MPITIME_MAX(samples->stride, 1);
    double mean_stride = periods > count ? stride + 1 - stride * count / periods : 1;
    double period_ns = MPITIME_MIN(mean_stride, stride) * (double)samples->period_ns;
    return (double)(uint64_t)(1e12 / period_ns + 0.5) / 1000;
}

int mpitime_functions_build(mpitime_view journal, struct mpitime_names *names,
                            const struct mpitime_rank *rank, struct mpitime_buffer *data,
                            struct mpitime_buffer *warnings)
{
    const struct mpitime_samples *samples = names->samples;
    if (!*samples->sampler) {
        return 0;
    }
    struct builder builder = {journal, samples, names, .all = mpitime_functions_in(data)};
    uint32_t count = samples->frame_count;
    int status = prepare(&builder, count);
    for (uint32_t number = 1; number < count && status == 0; number++) {
        add_frame(&builder, number);
        status = status_of(&builder);
    }
    if (status == 0) {
        struct mpitime_sampling *sampling = &builder.all->sampling;
        MPITIME_COPY_TEXT(sampling->sampler, samples->sampler);
        sampling->rate = rate_of(samples);
        sampling->ranks = 1;
        sampling->complete_ranks = samples->is_complete == 1;
        sampling->first_rank = rank->rank;
        double compute = MPITIME_MAX(rank->phases[MPITIME_PHASE_COMPUTE], 0);
        double *untimed = &sampling->times[MPITIME_SAMPLED_UNTIMED];
        *untimed = MPITIME_MIN(*untimed, compute);
        sampling->times[MPITIME_SAMPLED_COMPUTE] = compute - *untimed;
        sampling->times[MPITIME_SAMPLED_IN_MPI] =
            *untimed + (double)samples->periods_in_mpi * (double)samples->period_ns / 1e9;
        if (mpitime_sampling_misses_calls(sampling)) {
            warn_of_untimed(&builder, warnings);
        }
        make_spreads(builder.all, rank->rank);
        status = builder.all->by_rank.error;
    }
    if (status != 0) {
        mpitime_functions_free(data);
        mpitime_buffer_free(data);
    }
    mpitime_buffer_free(&builder.chain);
    free(builder.outcomes);
    mpitime_map_free(&builder.nodes);
    mpitime_buffer_free(&builder.entries);
    mpitime_buffer_free(&builder.key);
    return status;
}
