/* What docs/annotations.md promises, as plainly as it can be put.
 *
 * It keeps every call, and hands each second to all that are open, where the recorder keeps sums
 * and subtracts readings. Names are single letters, and a path is written as "a/b/c".
 */
#ifndef MPITIME_TEST_MODEL_H
#define MPITIME_TEST_MODEL_H

#include "opal/profile/figures.h"

enum {
    MODEL_THREADS = 3,
    MODEL_LEVELS = 8,
    MODEL_CALLS = 1024
};

struct model_call {
    int thread;
    char name, path[2 * MODEL_LEVELS];
    enum {
        MODEL_OPEN,
        MODEL_CUT, /* its parent has ended, and its own end may yet come */
        MODEL_ENDED
    } state;
    bool is_phase;
    bool is_counted; /* some of it lay outside the pauses */
    double time, self;
    double since_cut;
};

extern struct model {
    struct model_call calls[MODEL_CALLS];
    size_t count;
    bool paused;
    bool has_met_itself;   /* a path was entered again before a late end of it */
    bool is_mistaken[128]; /* by name: it was ended late, or when it was not open */
} model;

void model_pass(double seconds);
void model_pause(bool paused);
void model_begin(int thread, char name);
void model_end(int thread, char name);
void model_phase(int thread, char name);
void model_phase_end(int thread);
void model_exit(int thread);

/* The innermost open call, or null. */
struct model_call *model_top(int thread);

/* Whether the docs say which call such an end belongs to. */
bool model_end_is_clear(int thread, char name);

/* Of one path, or with a null path, of a name on all its paths. `is_tie` tells whether several
 * threads have the longest time. */
struct mpitime_figures model_figures(const char *path, char name, bool *is_tie);

#endif
