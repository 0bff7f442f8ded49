/* Binds the wrappers, and holds their slow path. */
#include "ompi/pmpi/wrapper.h"
#include "ompi/pmpi/observer.h"
#include "ompi/pmpi/sessions.h"
#include "opal/record/guard.h"
#include "opal/record/names.h"

struct mpitime_binding mpitime_bindings[MPITIME_CALL_COUNT];

/* MPI-IO makes MPI calls of its own, which are looked for only inside a timed call. If an I/O call
 * is excluded, they have to be looked for everywhere. */
static bool check_every_caller;

static bool is_lifecycle(enum mpitime_call call)
{
    return call == MPITIME_CALL_Init || call == MPITIME_CALL_Init_thread ||
           call == MPITIME_CALL_Finalize;
}

void mpitime_wrappers_bind(mpitime_function *functions[MPITIME_CALL_COUNT])
{
    bool any_excluded = false;
    for (enum mpitime_call call = 0; call < MPITIME_CALL_COUNT; call++) {
        const struct mpitime_wrapper *wrapper = &mpitime_wrappers[call];
        if (!wrapper->row) {
            continue;
        }
        uint32_t key = mpitime_name_key(wrapper->row, MPITIME_KIND_MPI,
                                        is_lifecycle(call) ? MPITIME_NAME_LIFECYCLE : 0);
        bool excluded = key & MPITIME_KEY_EXCLUDED;
        mpitime_bindings[call] = (struct mpitime_binding){functions[call], key, key};
        if (functions[call] && mpitime_observers_exist()) {
            mpitime_function *common = mpitime_common_wrapper(call);
            functions[call] = common ? common : wrapper->observed;
        } else if (functions[call] && (wrapper->always || (key && !excluded))) {
            functions[call] = wrapper->function;
        }
        any_excluded |= excluded && !mpitime_counting_timer;
        check_every_caller |= excluded && strstr(wrapper->row, "MPI_File_");
    }
    for (enum mpitime_call call = 0; check_every_caller && call < MPITIME_CALL_COUNT; call++) {
        mpitime_bindings[call].hot_key = 0;
    }
    mpitime_sessions_bind(functions);
    mpitime_counted_bind(functions);
    if (any_excluded) {
        mpitime_wrappers_note_gap("Some MPI calls are excluded, so their time is not clocked.");
    }
}

struct mpitime_node *mpitime_call_enter_slowly(enum mpitime_call call, const void *caller)
{
    const struct mpitime_thread_tree *thread = mpitime_thread_tree_get();
    if (!thread || ((check_every_caller || mpitime_thread_is_in_mpi(thread)) &&
                    mpitime_call_is_internal(call, caller))) {
        return NULL;
    }
    return mpitime_region_enter(mpitime_bindings[call].key);
}
