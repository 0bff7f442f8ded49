/* Runs a property on random cases that are the same on every machine. */
#ifndef MPITIME_TEST_SEEDED_H
#define MPITIME_TEST_SEEDED_H

#include "test/unit/support/unit.h"

/* Calls `property` once for each seed, in a process of its own, and names the first that fails.
 * MPITIME_TEST_SEEDS=FIRST-LAST gives other seeds than 1 to `count`. */
void for_each_seed(unsigned count, void (*property)(void));

size_t random_below(size_t count);

/* Fills `order` with the numbers below `count`. */
void random_order(size_t *order, size_t count);

#endif
