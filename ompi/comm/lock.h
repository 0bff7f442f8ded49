/* One lock for all that is kept of communicators, requests and calls. It is a real one only under
 * MPI_THREAD_MULTIPLE. Its holder must not call MPI, whose own lock may be held around a callback.
 */
#ifndef MPITIME_COMM_LOCK_H
#define MPITIME_COMM_LOCK_H

#include "opal/util/base.h"

#include <pthread.h>

#pragma GCC visibility push(hidden)

extern pthread_mutex_t mpitime_comm_mutex;
extern bool mpitime_comm_is_serial;

/* If this is set as an MPI call begins, the call comes from a signal handler. */
extern _Thread_local volatile bool mpitime_comm_is_held __attribute__((tls_model("initial-exec")));

#pragma GCC visibility pop

MPITIME_HOT void mpitime_comm_lock(void)
{
    mpitime_comm_is_held = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (MPITIME_UNLIKELY(!mpitime_comm_is_serial)) {
        pthread_mutex_lock(&mpitime_comm_mutex);
    }
}

MPITIME_HOT void mpitime_comm_unlock(void)
{
    if (MPITIME_UNLIKELY(!mpitime_comm_is_serial)) {
        pthread_mutex_unlock(&mpitime_comm_mutex);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    mpitime_comm_is_held = false;
}

#endif
