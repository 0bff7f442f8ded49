/* Tells the program its own figures. */
#include "mpitime.h"
#include "opal/record/recorder.h"
#include "opal/record/session.h"
#include "opal/record/snapshot.h"

/* A user's region hides an MPI call of the same name. */
static int look_up(const char *name, struct mpitime_figures *total)
{
    struct mpitime_profile profile = {0};
    int status = mpitime_snapshot_take(&(struct mpitime_snapshot){0}, &profile);
    for (enum mpitime_kind kind = 0; kind < MPITIME_KIND_COUNT && !status && !total->ranks;
         kind++) {
        uint32_t found = mpitime_tree_find_name(&profile.tree, name, kind);
        if (found != MPITIME_NONE) {
            *total = profile.totals.at[found];
        }
    }
    mpitime_profile_free(&profile);
    return status || total->ranks ? status : ENOENT;
}

int mpitime_query(const char *name, double *time, uint64_t *calls)
{
    struct mpitime_figures total = {0};
    int status = name ? ENOENT : EINVAL;
    if (name && mpitime_session_open() == MPITIME_STATE_RECORDING && mpitime_recorder_lock()) {
        status = look_up(name, &total);
        mpitime_recorder_unlock();
    }
    if (time) {
        *time = total.time.max;
    }
    if (calls) {
        *calls = total.calls;
    }
    return status;
}
