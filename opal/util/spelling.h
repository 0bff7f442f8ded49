/* Finds the word that a misspelt one was meant to be. */
#ifndef MPITIME_UTIL_SPELLING_H
#define MPITIME_UTIL_SPELLING_H

#include "opal/util/base.h"

struct mpitime_nearest {
    const char *word; /* null until a candidate has been considered */
    size_t distance;
};

/* Keeps `candidate` if fewer edits lead from `typed` to it than to the nearest so far. */
void mpitime_nearest_consider(struct mpitime_nearest *nearest, const char *typed,
                              const char *candidate);

#endif
