/* The list of observers. */
#include "ompi/pmpi/polls.h"
#include "opal/runtime/session.h"

#include <stdlib.h>

/* Between two polls that are closer than these seconds, the program has only gone round its loop.
 */
static const double longest_spin = 400e-9;

struct mpitime_observers mpitime_observers;
const struct mpitime_context mpitime_empty_context;
_Thread_local bool mpitime_is_in_io;

void mpitime_observers_add(const struct mpitime_observer *observer)
{
    if (observer && mpitime_observers.count < MPITIME_MOST_OBSERVERS) {
        size_t i = mpitime_observers.count++;
        mpitime_observers.at[i] = *observer;
        mpitime_observers.slots[i + 1] = mpitime_observers.slots[i] + observer->keeps_data;
        mpitime_observers.are_quick = observer->done;
    }
}

bool mpitime_observers_exist(void)
{
    return mpitime_observers.count > 0;
}

bool mpitime_observers_are_inlined(size_t count)
{
    bool are_all = mpitime_observers.count == count;
    for (size_t i = 0; i < mpitime_observers.count; i++) {
        are_all &= mpitime_observers.at[i].is_inlined;
    }
    return are_all;
}

void mpitime_observers_catch_up(void)
{
    mpitime_polls_settle();
}

void mpitime_observers_switch(bool on)
{
    if (on && mpitime_observers.count > 0) {
        mpitime_comm_infos_start(!mpitime_observers.are_quick);
    }
    if (on && mpitime_observers.are_quick) {
        mpitime_observers.spin = (uint64_t)(longest_spin * mpitime_recorder_rate());
    }
    mpitime_observers_catch_up();
    MPITIME_PUBLISH(mpitime_observers.are_on, on && mpitime_observers.count > 0);
}

uint64_t mpitime_observers_work(uint64_t ticks)
{
    return ticks - mpitime_observers.in_mpi;
}

void mpitime_observers_notify(struct mpitime_context *context, size_t offset)
{
    for (size_t i = 0; i < mpitime_observers.count; i++) {
        mpitime_observer_function *function = NULL;
        memcpy(&function, (const char *)&mpitime_observers.at[i] + offset, sizeof function);
        int before = errno;
        if (function) {
            function(context, mpitime_observers.slots[i]);
        }
        errno = before;
    }
}

void mpitime_observers_clean_up(MPI_Status *many_statuses, bool has_lost)
{
    int saved = errno;
    static bool has_warned;
    if (has_lost && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED)) {
        mpitime_session_warn("Memory ran out, so %s.",
                             mpitime_observers_exist()
                                 ? "some requests are not followed, and their figures are missing"
                                 : "the bytes of some persistent sends are not counted");
    }
    free(many_statuses);
    errno = saved;
}
