/* A circle: what we know of one of the program's communicators. Making one takes no message. */
#ifndef MPITIME_PREDICT_CIRCLE_H
#define MPITIME_PREDICT_CIRCLE_H

#include "opal/util/base.h"

#include <mpi.h>

/* Ranks in MPI_COMM_WORLD. MPI_PROC_NULL stands for none, and for this rank itself. */
struct mpitime_ranks {
    int count;
    int *at;
};

struct mpitime_circle {
    uint64_t id; /* the same on all its ranks; two that share one merely mix their notes */
    unsigned holders;
    unsigned collectives; /* so far */
    int own_rank;
    bool is_whole_job;
    bool has_strangers;                         /* from another job */
    struct mpitime_ranks peers;                 /* that its rank numbers refer to */
    struct mpitime_ranks sources, destinations; /* in its topology */
};

#pragma GCC visibility push(hidden)

void mpitime_circles_start(void);

/* Null if no notes can pass among its ranks. Otherwise it stays until it is released. */
struct mpitime_circle *mpitime_circle_hold(MPI_Comm comm);
void mpitime_circle_release(struct mpitime_circle *circle);

#pragma GCC visibility pop

#endif
