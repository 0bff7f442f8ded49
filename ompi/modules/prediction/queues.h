/* A first-in, first-out queue for each key of a map. Nothing here locks. */
#ifndef MPITIME_MPI_PREDICTION_QUEUES_H
#define MPITIME_MPI_PREDICTION_QUEUES_H

#include "opal/util/table.h"

/* The first member of whatever is queued. */
struct mpitime_item {
    struct mpitime_item *behind;
};

/* Returns false if there is no memory. */
bool mpitime_queues_push(struct mpitime_map *queues, uint64_t key, struct mpitime_item *item);

/* Null if the queue is empty. */
void *mpitime_queues_front(const struct mpitime_map *queues, uint64_t key);
void *mpitime_queues_pop(struct mpitime_map *queues, uint64_t key);

#endif
