/* Turns the lanes into a profile, while their threads run on. */
#ifndef MPITIME_RECORD_SNAPSHOT_H
#define MPITIME_RECORD_SNAPSHOT_H

#include "opal/profile/profile.h"

/* What a snapshot finds besides the regions. */
struct mpitime_snapshot {
    int rank;            /* set by the caller, for the figures */
    double rate;         /* ticks a second */
    bool jumped;         /* the timer did, so `rate` is only as good as it was at the start */
    uint64_t now;        /* by mpitime_recorder_now() */
    double mpi;          /* seconds in MPI calls on the thread that called MPI_Init, between it and
                          * MPI_Finalize */
    uint64_t most_calls; /* of any lane */
    uint64_t steps_back;
};

/* All need the recorder's lock. Calls that are open count up to now. */
int mpitime_snapshot_take(struct mpitime_snapshot *snapshot, struct mpitime_profile *profile);

/* The calls of one name, and its time in the lane that has most, without making a profile. */
uint64_t mpitime_snapshot_total(uint32_t key, double *seconds);

/* Adds a warning for each thing that makes the figures less than they seem. */
void mpitime_snapshot_warn(const struct mpitime_snapshot *snapshot,
                           struct mpitime_buffer *warnings);

#endif
