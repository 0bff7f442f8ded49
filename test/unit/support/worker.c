/* A thread that acts only when told to. */
#include "test/unit/support/worker.h"
#include "test/unit/support/unit.h"

static void *serve(void *argument)
{
    struct worker *worker = argument;
    while (sem_wait(&worker->asked) == 0 && worker->action) {
        worker->action(worker->name);
        sem_post(&worker->done);
    }
    return NULL;
}

void worker_start(struct worker *worker)
{
    sem_init(&worker->asked, 0, 0);
    sem_init(&worker->done, 0, 0);
    assert_int_equal(pthread_create(&worker->thread, NULL, serve, worker), 0);
}

void worker_do(struct worker *worker, void (*action)(const char *name), const char *name)
{
    worker->action = action;
    worker->name = name;
    sem_post(&worker->asked);
    assert_int_equal(sem_wait(&worker->done), 0);
}

void worker_stop(struct worker *worker)
{
    worker->action = NULL;
    sem_post(&worker->asked);
    assert_int_equal(pthread_join(worker->thread, NULL), 0);
}
