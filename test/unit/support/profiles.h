/* Builds and inspects profiles, by paths written as "solve/MPI_Wait".
 *
 * A name that starts with "MPI_" is an MPI call, and any other is the user's.
 */
#ifndef MPITIME_TEST_PROFILES_H
#define MPITIME_TEST_PROFILES_H

#include "opal/profile/result.h"
#include "opal/report/render.h"
#include "test/unit/support/unit.h"

/* These fail the test if there is no such row. */
#define region_in(profile, path) find_region(HERE, profile, path)
#define total_in(profile, name) find_total(HERE, profile, name)
struct mpitime_figures *find_region(struct place place, const struct mpitime_profile *profile,
                                    const char *path);
struct mpitime_figures *find_total(struct place place, const struct mpitime_profile *profile,
                                   const char *name);

/* The figures of one rank that made `calls` of equal length. */
struct mpitime_figures figures_of_rank(int rank, uint64_t calls, double time, double self);

/* Gives a rank's profile a row, whose parent must be there. The pointer lasts until the next. */
struct mpitime_figures *add_region(struct mpitime_profile *profile, const char *path,
                                   struct mpitime_figures figures);

/* Merges ranks' profiles by the collector's steps. Returns whether `limit` paths were too few. */
bool merge_profiles(struct mpitime_profile *into, const struct mpitime_profile *ranks, size_t count,
                    uint32_t limit);

/* Starts the result of an MPI job with made-up facts, whose ranks have not yet been summarized.
 * Each starts up for 0.5 s, and then computes as given, out of `span` seconds. */
void start_job(struct mpitime_result *result, size_t ranks, const double *compute, double span);

/* The text lasts until the next call. */
const char *rendered(mpitime_renderer *render, const struct mpitime_result *result);

#endif
