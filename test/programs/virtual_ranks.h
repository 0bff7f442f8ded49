/* What the two files of virtual_ranks share. */
#ifndef TEST_VIRTUAL_RANKS_H
#define TEST_VIRTUAL_RANKS_H

#include "scenario.h"

#include <mpi.h>
#include <mpitime.h>

#define WORLD MPI_COMM_WORLD

enum {
    RANKS = 3,
    UNIT = 1000,    /* seconds: no delay of a busy machine comes near */
    LARGE = 1 << 20 /* bytes: no MPI sends so many without their receiver */
};

extern int rank;
extern char large[LARGE];

void work(int units);

/* Brings all ranks to the same time, which is then 0. */
void start_over(void);

/* The virtual time since, to the nearest unit. */
int units(void);

void odd_requests(void);
void odd_communicators(void);
void failures(void);
void unseen(void);
void threads(void);
void unpredictable(void);

#endif
