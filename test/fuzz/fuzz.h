/* What the fuzz targets share. */
#ifndef MPITIME_TEST_FUZZ_H
#define MPITIME_TEST_FUZZ_H

#include "opal/profile/result.h"

#include <stdlib.h>

/* libFuzzer calls the first two, and provides the third. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Ends the run as a finding, unless the claim holds. */
#define REQUIRE(claim, ...) ((claim) ? (void)0 : (mpitime_say(__VA_ARGS__), abort()))

/* Writes a file into a folder of this process's own. The path lasts until the next call. */
const char *fuzz_file(const char *name, const void *data, size_t size);

/* Renders every format, and requires that what is meant for a terminal is harmless to it. */
void fuzz_render(const struct mpitime_result *result);

/* Requires that the result's JSON can be read, that what was read stays the same if it is written
 * and read once more, and that diff finds it no slower than itself. */
void fuzz_read_back(const struct mpitime_result *result);

static inline size_t fuzz_below(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

#endif
