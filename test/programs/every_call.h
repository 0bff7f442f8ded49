/* A program for three ranks that makes every timed MPI call, and prints what it knows of each. */
#ifndef TEST_EVERY_CALL_H
#define TEST_EVERY_CALL_H

#include "scenario.h"

#include <mpi.h>

enum {
    RANKS = 3
};

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

/* For arguments that MPI says it ignores. Reading through one is a crash. */
#define JUNK(type) ((type)8)

extern int rank, left, right;
extern int out[64], in[64];
extern MPI_Request request;

/* Makes a call that should count as sending `bytes`, which are worked out by hand. */
#define CALL(bytes, name, ...)                                                                     \
    do {                                                                                           \
        REQUIRE(MPI_##name(__VA_ARGS__) == MPI_SUCCESS);                                           \
        printf("MPI_%s %d\n", #name, (int)(bytes));                                                \
    } while (0)

/* The same for a call that gives a request. */
#define STARTED(bytes, name, ...)                                                                  \
    do {                                                                                           \
        CALL(bytes, name, __VA_ARGS__, &request);                                                  \
        CALL(0, Wait, &request, IGNORE);                                                           \
    } while (0)

/* A blocking call and its twin. */
#define BOTH(bytes, name, twin, ...)                                                               \
    do {                                                                                           \
        CALL(bytes, name, __VA_ARGS__);                                                            \
        STARTED(bytes, twin, __VA_ARGS__);                                                         \
    } while (0)

void point_to_point(void);
void collectives(void);
void communicators(void);
void one_sided(void);
void files(void);

#endif
