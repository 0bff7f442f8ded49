/* Finds out whether all ranks are ready to communicate for us before MPI_Finalize. It can't use a
 * message or a collective: a rank that is not would take it for the program's. */
#ifndef MPITIME_COLLECT_AGREE_H
#define MPITIME_COLLECT_AGREE_H

#include "opal/util/base.h"

#pragma GCC visibility push(hidden)

/* What this rank would communicate for: "virtual", "trace", or null. */
const char *mpitime_own_topic(void);

/* At the end of MPI_Init, on each rank that has a topic: whether all have the same. */
bool mpitime_ranks_agree(const char **why_not);

/* Takes back what that has published: once all ranks have the answer, or else in MPI_Finalize. */
void mpitime_ranks_forget_agreement(void);

#pragma GCC visibility pop

#endif
