/* Finds out which ranks run with mpitime, so that a job in which some don't still ends.
 *
 * Each rank that is on puts a key into PMIx during MPI_Init, where it rides on MPI's own fence.
 */
#ifndef MPITIME_COLLECT_ROLL_CALL_H
#define MPITIME_COLLECT_ROLL_CALL_H

#include "ompi/startup/open_mpi.h"
#include "opal/util/base.h"

#include <mpi.h>

#pragma GCC visibility push(hidden)

/* In MPI_Init: just before PMIx_Commit, and at each fence. Unless a fence then exchanges all data,
 * there can be no roll call. */
void mpitime_roll_call_answer(void);
void mpitime_roll_call_note_fence(const struct mpitime_pmix_info *settings, size_t count);

/* Looks up to `most` more ranks of MPI_COMM_WORLD. Returns whether one has been found to be off. */
bool mpitime_roll_call_continue(int most);

/* Once one has: waits for the ranks that are on, without a message to any other, and makes a
 * communicator of them. Adds a warning that says which are off. ECANCELED if this rank is one, or
 * if the job is too large for that. */
int mpitime_roll_call_gather(MPI_Comm *comm);

/* The ranks that have this one's topic, or -1 if there can be no roll call. */
int mpitime_roll_call_count_alike(void);

#pragma GCC visibility pop

#endif
