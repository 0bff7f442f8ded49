/* An annotated OpenMP program that annotates at awkward moments for the loader. It is also the two
 * libraries that it loads, of which SECOND needs FIRST. */
#include "scenario.h"

#include <dlfcn.h>
#include <mpitime.h>
#include <pthread.h>
#include <semaphore.h>

extern pthread_mutex_t registry;
extern sem_t constructing;
extern int first_is_ready;

#if defined(FIRST)

__attribute__((constructor)) static void construct(void)
{
    MPITIME_SCOPE("first");
    sem_post(&constructing);
    pthread_mutex_lock(&registry);
    first_is_ready = 1;
    pthread_mutex_unlock(&registry);
}

#elif defined(SECOND)

__attribute__((constructor)) static void construct(void)
{
    REQUIRE(first_is_ready);
#pragma omp parallel num_threads(2)
    {
        MPITIME_SCOPE("second");
    }
}

#else

pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
sem_t constructing;
int first_is_ready;

static void *load(void *path)
{
    REQUIRE(dlopen(path, RTLD_LAZY));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    REQUIRE(argc == 2 && sem_init(&constructing, 0, 0) == 0 &&
            !dlopen("no such library", RTLD_LAZY));
    MPITIME_BEGIN("before the error is read");
    MPITIME_END("before the error is read");
    REQUIRE(dlerror());

    pthread_mutex_lock(&registry);
    pthread_create(&thread, NULL, load, argv[1]);
    sem_wait(&constructing);
    MPITIME_BEGIN("while a constructor waits for us");
#pragma omp parallel num_threads(2)
    {
        MPITIME_PHASE("phase");
    }
    nap(300);
    MPITIME_END("while a constructor waits for us");
    pthread_mutex_unlock(&registry);
    return pthread_join(thread, NULL);
}

#endif
