/* Finds things in the process: what a call would reach without us, and our own libraries. */
#ifndef MPITIME_ENTRY_LOOKUP_H
#define MPITIME_ENTRY_LOOKUP_H

#include "opal/util/base.h"

#pragma GCC visibility push(hidden)

/* Where to look for a function that is not in the global scope, as when Python has loaded libmpi
 * for one module; null if it is. That is the handle of the caller's object if it can see `symbol`,
 * else `usual` if that is not null, else any object's that can. It is never closed, since we go on
 * to call into it. */
void *mpitime_lookup_scope(const char *symbol, const void *caller, void *usual);

/* The definition that follows ours: another tool's, or MPI's. `scope` may be null. */
void *mpitime_lookup_next(const char *symbol, void *scope);

/* The file of a definition that comes before ours, or null. */
const char *mpitime_lookup_rival(const char *symbol);

/* Loads the library of ours that has this soname, unless it is there, and gives the table in it
 * called `symbol`, which starts with a version. Null if that is not our own. */
const void *mpitime_lookup_table(const char *soname, const char *symbol,
                                 struct mpitime_error *error);

#pragma GCC visibility pop

#endif
