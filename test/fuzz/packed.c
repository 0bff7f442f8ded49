/* Fuzzes the packed result that rank 0 hands to the command. */
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct mpitime_result result;
    if (mpitime_result_unpack(&result, (struct mpitime_block){(const char *)data, size}) == 0) {
        mpitime_result_add_launch(&result, 1, 2);
        fuzz_render(&result);
    }
    mpitime_result_free(&result);
    return 0;
}
