/* Our functions that take the place of others in import slots. */
#ifndef MPITIME_THREADS_STAND_IN_H
#define MPITIME_THREADS_STAND_IN_H

#include "opal/threads/wait.h"

#pragma GCC visibility push(hidden)

struct mpitime_thread_stand_in {
    const char *name;
    void *function;
    const char *trial_name; /* of a function that it needs too, or null */

    /* Found before the first slot is rebound. */
    void *next, *trial;
};

/* Each ends with a null name. */
extern struct mpitime_thread_stand_in mpitime_lock_stand_ins[], mpitime_start_stand_ins[],
    mpitime_openmp_wait_stand_ins[], mpitime_openmp_team_stand_ins[];

#pragma GCC visibility pop

#endif
