/* Leaves a small journal that has every sort of record, as a seed for journal.c. */
#include "mpitime.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *wait_for_lock(void *unused)
{
    MPITIME_SCOPE("worker");
    pthread_mutex_lock(&lock);
    return unused;
}

int main(void)
{
    pthread_t worker;
    MPITIME_END("stray");
    MPITIME_BEGIN("one");
    MPITIME_BEGIN("other");
    MPITIME_END("one");
    MPITIME_END("other");
    MPITIME_PHASE("solve");
#pragma omp parallel num_threads(2)
    {
        MPITIME_SCOPE("team");
    }
    pthread_mutex_lock(&lock);
    pthread_create(&worker, NULL, wait_for_lock, NULL);
    MPITIME_BEGIN("again");
    MPITIME_BEGIN("again");
    usleep(20000);
    return raise(SIGKILL);
}
