/* The section on functions. Times are CPU seconds of all of a rank's threads together. */
#ifndef MPITIME_MODULES_FUNCTIONS_SECTION_H
#define MPITIME_MODULES_FUNCTIONS_SECTION_H

#include "opal/modules/functions/addresses.h"
#include "opal/modules/functions/kinds.h"
#include "opal/profile/section.h"

/* A function's key is its name, its object and its file, with this between them. */
#define MPITIME_FIELD_END '\x1f'

/* The kinds of the names in the trees below. */
#define MPITIME_STACK_REGION MPITIME_KIND_USER
#define MPITIME_STACK_FUNCTION MPITIME_KIND_RUNTIME

#define MPITIME_CUT_NAME "(callers not known)"
#define MPITIME_SMALLER_NAME "(smaller)"

/* Over all sampled ranks, also those that never ran it. A line or a stack has only the means, and a
 * stack that was built from a journal also its samples. */
struct mpitime_function_figures {
    struct mpitime_spread self, time;
    double alone; /* the part of `self` in which the rest of an OpenMP team had no work */
    uint64_t samples;
};

struct mpitime_function_tree {
    struct mpitime_tree tree;
    struct mpitime_buffer figures; /* one for each path */
};

/* As a `path` below: the rank spent no time in other functions than those that it lists. */
#define MPITIME_ALL_LISTED (MPITIME_NONE - 1)

/* One of a rank's heaviest functions. */
struct mpitime_rank_function {
    int32_t rank;
    uint32_t path;
    double self;
};

enum mpitime_sampled_time {
    MPITIME_SAMPLED_COMPUTE, /* the phase, as it was clocked */
    MPITIME_SAMPLED_MAIN,
    MPITIME_SAMPLED_IN_MPI,  /* the main thread's, which is in no function */
    MPITIME_SAMPLED_UNTIMED, /* the part of that in calls which have gone past the wrappers */
    MPITIME_SAMPLED_OTHERS,
    MPITIME_SAMPLED_CUT, /* without callers */
    MPITIME_SAMPLED_LEFT_OUT,
    MPITIME_SAMPLED_KINDS,
    MPITIME_SAMPLED_TIMES = MPITIME_SAMPLED_KINDS + MPITIME_LIBRARY_KINDS
};

static inline const char *mpitime_sampled_time_key(size_t time)
{
    static const char *const keys[] = {"compute",          "main_thread",   "main_thread_in_mpi",
                                       "in_untimed_calls", "other_threads", "without_callers",
                                       "self_left_out"};
    return time < MPITIME_SAMPLED_KINDS ? keys[time]
                                        : mpitime_library_names[time - MPITIME_SAMPLED_KINDS].key;
}

/* Plain data. Its times are means over the sampled ranks. */
struct mpitime_sampling {
    char sampler[16]; /* "mixed" if the ranks differ */
    double rate;      /* the lowest */
    uint64_t ranks, samples, left_out;
    uint64_t complete_ranks; /* whose samples are known to account for their CPU time */
    int64_t first_rank;
    double times[MPITIME_SAMPLED_TIMES];
};

/* The section's buffer holds one of these. Once it is summarized, functions and the lines of each
 * are in the order of their weight. */
struct mpitime_functions {
    struct mpitime_sampling sampling;
    struct mpitime_function_tree functions; /* at the top; below each, its lines' numbers */
    struct mpitime_function_tree stacks;    /* regions, and then functions */
    struct mpitime_buffer by_rank;          /* of struct mpitime_rank_function */
};

struct mpitime_function_fields {
    char name[1024], object[256], file[1024];
};

/* Replaces the contents of `key`. */
void mpitime_function_key(struct mpitime_buffer *key, const char *name, const char *object,
                          const char *file);
void mpitime_function_fields(const char *key, struct mpitime_function_fields *fields);

static inline struct mpitime_function_figures *
mpitime_function_figures(const struct mpitime_function_tree *tree, uint32_t path)
{
    return (struct mpitime_function_figures *)(void *)tree->figures.data + path;
}

/* The path's number, with zeros if it is new; or MPITIME_NONE, with the tree's error set. */
uint32_t mpitime_function_tree_add(struct mpitime_function_tree *tree, uint32_t parent,
                                   const char *text, enum mpitime_kind kind);
void mpitime_function_tree_free(struct mpitime_function_tree *tree);

/* Folds the lightest stacks until there are at most so many. */
int mpitime_stacks_trim(struct mpitime_function_tree *stacks, uint32_t most);

/* Puts the functions in order, and leaves out the lightest functions and lines. */
int mpitime_functions_trim(struct mpitime_functions *all);

/* Once they are in order: the functions are the first paths; the heaviest line of one, or 0. */
uint32_t mpitime_function_count(const struct mpitime_function_tree *functions);
unsigned mpitime_function_line(const struct mpitime_function_tree *functions, uint32_t function);
unsigned mpitime_line_number(const struct mpitime_function_tree *functions, uint32_t path);

/* Null if nothing was sampled. */
static inline const struct mpitime_functions *
mpitime_functions_of(const struct mpitime_result *result)
{
    const struct mpitime_buffer *data = &result->sections[MPITIME_SECTION_functions];
    return data->length > 0 ? (const void *)data->data : NULL;
}

/* The one that `data` holds, or else a new one; null without memory. */
struct mpitime_functions *mpitime_functions_in(struct mpitime_buffer *data);
void mpitime_functions_free(struct mpitime_buffer *data);

/* Makes the section of one rank, of its samples and the names of their addresses. After a failure
 * it is empty. */
int mpitime_functions_build(mpitime_view journal, struct mpitime_names *names,
                            const struct mpitime_rank *rank, struct mpitime_buffer *data,
                            struct mpitime_buffer *warnings);

/* Whether the samples in MPI calls that were not timed are enough to spoil a rank's figures. */
bool mpitime_sampling_misses_calls(const struct mpitime_sampling *sampling);

/* Adds a sentence on the function that runs most while an OpenMP team idles, if that is known. */
mpitime_renderer mpitime_functions_name_serial;

/* For other views of a result with samples, as the text has them: the seconds that a share is a
 * share of, and whether other threads than the main one count. */
double mpitime_functions_whole(const struct mpitime_result *result);
bool mpitime_functions_have_threads(const struct mpitime_result *result);

/* Whether a function is worth a row; its share, after a ~ if it is rough; its name and place. */
bool mpitime_function_is_shown(const struct mpitime_result *result, uint32_t path);
void mpitime_function_print_share(struct mpitime_buffer *out, const struct mpitime_result *result,
                                  uint32_t path);
void mpitime_function_print(struct mpitime_buffer *out, const struct mpitime_result *result,
                            uint32_t path);

/* "name (file:line)", shortened for a sentence; without a file, the object is the place. */
void mpitime_function_print_fields(struct mpitime_buffer *out,
                                   const struct mpitime_function_fields *fields, unsigned line);

/* The same in at most so many columns. Returns the columns used. */
size_t mpitime_function_print_within(struct mpitime_buffer *out,
                                     const struct mpitime_function_fields *fields, unsigned line,
                                     size_t columns);

void mpitime_functions_advise(struct mpitime_result *result);
mpitime_renderer mpitime_functions_print_verdict, mpitime_functions_print_kinds,
    mpitime_functions_print_table, mpitime_functions_write;

#endif
