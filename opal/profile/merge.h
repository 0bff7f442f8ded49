/* Merges ranks one after another, where they can't all be asked at once. */
#ifndef MPITIME_PROFILE_MERGE_H
#define MPITIME_PROFILE_MERGE_H

#include "opal/profile/profile.h"

/* Adds the profile of one rank to that of others. */
int mpitime_profile_merge_rank(struct mpitime_profile *into, const struct mpitime_profile *rank,
                               struct mpitime_buffer *warnings);

#endif
