/* A thread that acts only when told to, so that a test decides how threads interleave. */
#ifndef MPITIME_TEST_WORKER_H
#define MPITIME_TEST_WORKER_H

#include <pthread.h>
#include <semaphore.h>

struct worker {
    pthread_t thread;
    sem_t asked, done;
    void (*action)(const char *name);
    const char *name;
};

void worker_start(struct worker *worker);

/* Returns once the worker has called `action`, such as mpitime_begin. */
void worker_do(struct worker *worker, void (*action)(const char *name), const char *name);

/* Returns once its thread has exited. */
void worker_stop(struct worker *worker);

#endif
