/* Tells the program its own figures. */
#include "mpitime.h"
#include "opal/record/measure.h"
#include "opal/record/names.h"
#include "opal/record/recorder.h"
#include "opal/record/session.h"

int mpitime_query(const char *name, double *time, uint64_t *calls)
{
    double seconds = 0;
    uint64_t count = 0;
    if (name && mpitime_session_open() == MPITIME_STATE_RECORDING && mpitime_recorder_lock()) {
        /* A user's region hides an MPI call of the same name. */
        for (enum mpitime_kind kind = 0; kind < MPITIME_KIND_COUNT && count == 0; kind++) {
            uint32_t key = mpitime_name_find(name, kind);
            count = key ? mpitime_measure_name(key, &seconds) : 0;
        }
        mpitime_recorder_unlock();
    }
    if (time) {
        *time = seconds;
    }
    if (calls) {
        *calls = count;
    }
    return !name ? EINVAL : count > 0 ? 0 : ENOENT;
}
