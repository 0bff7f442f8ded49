/* Finds the function or region in which a late rank spends its extra time. */
#include "opal/modules/waiting/culprit.h"
#include "opal/modules/sites/section.h"

enum {
    LEAST_SAMPLES = 8
};

/* A suspect counts from this share of the rank's compute. */
static const double least_share = 0.002;

/* A name is given if it explains this share of the extra time. */
static const double least_explained = 0.2;

/* A caller is as good a name as its callee if that has the first share of its time, and other
 * callees of the program's own have at most the second. */
static const double nearly_all = 0.85, next_to_none = 0.02;

static struct mpitime_suspect *parent_of(const struct mpitime_suspects *suspects, size_t path)
{
    uint32_t parent = suspects->tree.paths[path].parent;
    return &suspects->at[parent == MPITIME_NONE ? suspects->count - 1 : parent];
}

static bool is_region(const struct mpitime_suspects *suspects, size_t path)
{
    return mpitime_tree_kind(&suspects->tree, (uint32_t)path) == MPITIME_STACK_REGION;
}

struct region {
    double compute;
    uint32_t suspect;
    bool has_mpi;
};

/* Regions are clocked, so they also show time in which a rank sleeps. */
static struct region *add_regions(struct mpitime_tree *tree, const struct mpitime_profile *profile,
                                  double least)
{
    const struct mpitime_tree *paths = &profile->tree;
    struct region *regions = mpitime_allocate((size_t)paths->path_count + 1, sizeof *regions);
    for (uint32_t path = paths->path_count; regions && path-- > 0;) {
        enum mpitime_kind kind = mpitime_tree_kind(paths, path);
        uint32_t parent = paths->paths[path].parent;
        regions[path].has_mpi |= kind == MPITIME_KIND_MPI;
        regions[path].compute += profile->regions.at[path].self.mean;
        if (parent != MPITIME_NONE) {
            regions[parent].has_mpi |= regions[path].has_mpi;
            regions[parent].compute += kind == MPITIME_KIND_MPI ? 0 : regions[path].compute;
        }
    }
    for (uint32_t path = 0; regions && path < paths->path_count; path++) {
        uint32_t parent = paths->paths[path].parent;
        uint32_t above = parent == MPITIME_NONE ? MPITIME_NONE : regions[parent].suspect;
        bool is_wanted = mpitime_tree_kind(paths, path) == MPITIME_KIND_USER &&
                         regions[path].compute >= least &&
                         (parent == MPITIME_NONE || above != MPITIME_NONE);
        regions[path].suspect = is_wanted
                                    ? mpitime_tree_add(tree, above, mpitime_tree_text(paths, path),
                                                       MPITIME_STACK_REGION)
                                    : MPITIME_NONE;
    }
    return regions;
}

static void describe(struct mpitime_suspects *suspects, const struct mpitime_sites *sites)
{
    struct mpitime_map callers = {0};
    for (uint32_t path = 0; sites && path < sites->keyed.tree.path_count; path++) {
        const char *text = mpitime_tree_text(&sites->keyed.tree, path);
        const char *line = strrchr(text, MPITIME_FIELD_END);
        mpitime_map_add(&callers, mpitime_hash_text(text, line ? (size_t)(line - text) : 0));
    }
    for (uint32_t path = 0; path + 1 < suspects->count; path++) {
        struct mpitime_suspect *suspect = &suspects->at[path];
        const char *text = mpitime_tree_text(&suspects->tree, path);
        uint32_t hash = mpitime_hash_text(text, strlen(text));
        suspect->sums.key =
            mpitime_hash_mix(mpitime_hash_mix(parent_of(suspects, path)->sums.key, hash), 0);
        suspect->is_quiet |= parent_of(suspects, path)->is_quiet;
        if (!is_region(suspects, path)) {
            struct mpitime_function_fields fields;
            mpitime_function_fields(text, &fields);
            suspect->kind_of_library = mpitime_library_kind(fields.object);
            suspect->calls_mpi = mpitime_map_find(&callers, hash) || !*fields.object ||
                                 strcmp(fields.name, "main") == 0;
        }
    }
    for (size_t path = suspects->count - 1; path-- > 0;) {
        struct mpitime_suspect *suspect = &suspects->at[path];
        suspect->leads_to_mpi = (suspect->leads_to_mpi || suspect->calls_mpi) && !suspect->is_quiet;
        parent_of(suspects, path)->leads_to_mpi |= suspect->leads_to_mpi;
    }
    mpitime_map_free(&callers);
}

void mpitime_suspects_start(struct mpitime_suspects *suspects, const struct mpitime_result *result,
                            double compute)
{
    const struct mpitime_functions *all = mpitime_functions_of(result);
    uint32_t stack_count = all ? all->stacks.tree.path_count : 0;
    for (uint32_t path = 0; path < stack_count; path++) {
        mpitime_tree_add(&suspects->tree, all->stacks.tree.paths[path].parent,
                         mpitime_tree_text(&all->stacks.tree, path),
                         mpitime_tree_kind(&all->stacks.tree, path));
    }
    struct region *regions = add_regions(&suspects->tree, &result->profile, least_share * compute);
    size_t count = (size_t)suspects->tree.path_count + 1;
    suspects->at =
        regions && !suspects->tree.error ? mpitime_allocate(count, sizeof *suspects->at) : NULL;
    suspects->count = suspects->at ? count : 0;
    suspects->period = all && all->sampling.rate > 0 ? 1 / all->sampling.rate : 0;
    for (uint32_t path = stack_count; suspects->at && path-- > 0;) {
        suspects->at[path].time += mpitime_function_figures(&all->stacks, path)->self.mean;
        suspects->at[path].samples += mpitime_function_figures(&all->stacks, path)->samples;
        parent_of(suspects, path)->time += suspects->at[path].time;
        parent_of(suspects, path)->samples += suspects->at[path].samples;
    }
    for (uint32_t path = 0; suspects->at && path < result->profile.tree.path_count; path++) {
        if (regions[path].suspect != MPITIME_NONE) {
            struct mpitime_suspect *suspect = &suspects->at[regions[path].suspect];
            suspect->time = regions[path].compute;
            suspect->error = result->profile.regions.at[path].error;
            suspect->leads_to_mpi = regions[path].has_mpi;
            suspect->is_quiet = !regions[path].has_mpi;
        }
    }
    if (suspects->at) {
        suspects->at[count - 1] = (struct mpitime_suspect){.sums.key = 1, .time = compute};
        describe(suspects, mpitime_sites_of(result));
    }
    free(regions);
}

void mpitime_suspects_add_turn(struct mpitime_suspects *suspects, uint32_t stack, double seconds,
                               unsigned samples)
{
    for (; (size_t)stack + 1 < suspects->count; stack = suspects->tree.paths[stack].parent) {
        struct mpitime_suspect_sums *sums = &suspects->at[stack].sums;
        sums->turn += seconds;
        sums->late += MPITIME_MAX(seconds, 0);
        sums->samples += seconds > 0 ? samples : 0;
    }
}

void mpitime_suspects_settle(struct mpitime_suspects *suspects,
                             const struct mpitime_rank_waiting *own)
{
    if (!suspects->at) {
        return;
    }
    struct mpitime_suspect *whole = &suspects->at[suspects->count - 1];
    for (struct mpitime_suspect *suspect = suspects->at; suspect <= whole; suspect++) {
        suspect->is_shared = suspect->time >= least_share * whole->time;
        suspect->sums.usual = suspects->is_late ? 0 : suspect->time;
    }
    whole->sums.samples = !suspects->is_late;
    whole->sums.turn = MPITIME_MIN(own->caused, own->wait + own->idle);
}

/* Of one suspect, for one of the two questions. */
struct evidence {
    double extra, time;
    double own_extra; /* without its callees */
};

static bool has_own_name(const struct mpitime_suspects *suspects, size_t path)
{
    enum mpitime_library_kind kind = suspects->at[path].kind_of_library;
    return !suspects->at[path].calls_mpi && kind != MPITIME_LIBRARY_LIBC &&
           kind != MPITIME_LIBRARY_OPENMP && kind != MPITIME_LIBRARY_MPI &&
           kind != MPITIME_LIBRARY_MPITIME;
}

/* Code that leads to MPI calls holds whole steps, so only its own lines count. From the heaviest of
 * the rest, it goes down to where most of the extra time lies, and then up again as long as the
 * caller does little else. MPITIME_NONE if there is none. */
static uint32_t choose(const struct mpitime_suspects *suspects, struct evidence *evidence)
{
    const struct mpitime_path *paths = suspects->tree.paths;
    uint32_t count = (uint32_t)suspects->count - 1;
    for (uint32_t path = 0; path < count; path++) {
        evidence[path].own_extra += evidence[path].extra;
        bool is_library = !suspects->at[path].calls_mpi && !has_own_name(suspects, path);
        if (paths[path].parent != MPITIME_NONE && !is_library) {
            evidence[paths[path].parent].own_extra -= evidence[path].extra;
        }
    }
    uint32_t top = MPITIME_NONE;
    for (uint32_t path = 0; path < count; path++) {
        const struct mpitime_suspect *suspect = &suspects->at[path];
        bool is_named = suspect->leads_to_mpi ? suspect->kind_of_library != MPITIME_LIBRARY_UNKNOWN
                                              : has_own_name(suspects, path);
        evidence[path].extra =
            suspect->leads_to_mpi ? evidence[path].own_extra : evidence[path].extra;
        if (is_named && (top == MPITIME_NONE || evidence[path].extra > evidence[top].extra)) {
            top = path;
        }
    }
    if (top == MPITIME_NONE || suspects->at[top].leads_to_mpi) {
        return top;
    }
    uint32_t deepest = top;
    for (uint32_t path = top + 1; path < count; path++) {
        deepest = paths[path].parent == deepest && evidence[path].extra > evidence[top].extra / 2
                      ? path
                      : deepest;
    }
    while (!has_own_name(suspects, deepest)) {
        deepest = paths[deepest].parent;
    }
    uint32_t chosen = deepest;
    for (uint32_t path = deepest;
         paths[path].parent != MPITIME_NONE && !parent_of(suspects, path)->leads_to_mpi;) {
        double beside = -evidence[path].time;
        for (uint32_t other = 0; other < count; other++) {
            bool counts = other == path || has_own_name(suspects, other);
            beside +=
                counts && paths[other].parent == paths[path].parent ? evidence[other].time : 0;
        }
        path = paths[path].parent;
        if (nearly_all * evidence[path].time > evidence[deepest].time ||
            beside > next_to_none * evidence[path].time) {
            break;
        }
        chosen = has_own_name(suspects, path) ? path : chosen;
    }
    return chosen;
}

static uint32_t add_name(const struct mpitime_suspects *suspects, uint32_t path,
                         struct mpitime_keyed *names)
{
    const char *text = mpitime_tree_text(&suspects->tree, path);
    mpitime_keyed_add(names, MPITIME_NONE, text, mpitime_tree_kind(&suspects->tree, path));
    return mpitime_waiting_name(text);
}

static void name_extra_work(const struct mpitime_suspects *suspects, struct evidence *evidence,
                            struct mpitime_rank_waiting *own, struct mpitime_keyed *names)
{
    size_t whole = suspects->count - 1;
    double others = MPITIME_MAX(suspects->at[whole].sums.samples, 1);
    for (size_t path = 0; path <= whole; path++) {
        const struct mpitime_suspect *suspect = &suspects->at[path];
        evidence[path] =
            (struct evidence){suspect->is_shared ? suspect->time - suspect->sums.usual / others : 0,
                              suspect->time, 0};
    }
    uint32_t path = choose(suspects, evidence);
    if (path == MPITIME_NONE) {
        return;
    }
    double extra = evidence[path].extra;
    double usual = suspects->at[path].sums.usual / others;
    /* A function that runs late in the job has rarer samples than the run as a whole. */
    double samples = (double)MPITIME_MAX(suspects->at[path].samples, 1);
    double period = MPITIME_MAX(suspects->period, evidence[path].time / samples);
    double variance =
        is_region(suspects, path) ? 0 : (evidence[path].time + usual / others) * period;
    if (extra > 0 && extra >= least_explained * evidence[whole].extra &&
        extra * extra >= 9 * variance && extra >= suspects->at[path].error) {
        own->name = add_name(suspects, path, names);
        own->extra = (float)extra;
        own->usual = (float)usual;
    }
}

static void name_turn(const struct mpitime_suspects *suspects, struct evidence *evidence,
                      struct mpitime_rank_waiting *own, struct mpitime_keyed *names)
{
    size_t whole = suspects->count - 1;
    for (size_t path = 0; path <= whole; path++) {
        const struct mpitime_suspect *suspect = &suspects->at[path];
        evidence[path] =
            (struct evidence){suspect->is_shared ? suspect->sums.turn : 0, suspect->sums.late, 0};
    }
    uint32_t path = choose(suspects, evidence);
    if (path == MPITIME_NONE) {
        return;
    }
    /* It is a difference of two sampled times, each of which is about `time`. */
    double extra = evidence[path].extra;
    double time = evidence[path].time;
    double samples = suspects->at[path].sums.samples;
    if (extra > 0 && extra >= 2 * least_explained * evidence[whole].extra &&
        samples >= LEAST_SAMPLES && extra * extra * samples >= 9 * time * (2 * time - extra)) {
        own->turn_name = add_name(suspects, path, names);
        own->turn = (float)extra;
    }
}

void mpitime_suspects_name(const struct mpitime_suspects *suspects,
                           struct mpitime_rank_waiting *own, struct mpitime_keyed *names)
{
    struct evidence *evidence =
        suspects->at ? mpitime_allocate(suspects->count, sizeof *evidence) : NULL;
    if (evidence && suspects->is_late) {
        name_extra_work(suspects, evidence, own, names);
    }
    if (evidence) {
        name_turn(suspects, evidence, own, names);
    }
    free(evidence);
}

void mpitime_suspects_free(struct mpitime_suspects *suspects)
{
    mpitime_tree_free(&suspects->tree);
    free(suspects->at);
}
