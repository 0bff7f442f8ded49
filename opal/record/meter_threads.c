/* Catches the start of threads, for the counters that must be started on each. */
#include "opal/intercept/imports.h"
#include "opal/mca/base/parameter.h"
#include "opal/record/meter.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct beginning {
    void *(*function)(void *);
    void *argument;
};

static __typeof__(pthread_create) *next_create;

static void *begin(void *value)
{
    struct beginning beginning = *(struct beginning *)value;
    free(value);
    mpitime_meter_greet_thread();
    return beginning.function(beginning.argument);
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                  void *argument)
{
    struct beginning *beginning = malloc(sizeof *beginning);
    if (!beginning) {
        return next_create(thread, attributes, function, argument);
    }
    *beginning = (struct beginning){function, argument};
    int status = next_create(thread, attributes, begin, beginning);
    if (status != 0) {
        free(beginning);
    }
    return status;
}

/* A slot that someone else has rebound is left to them. */
static bool rebind(const struct mpitime_import *import, void *context)
{
    (void)context;
    if (strcmp(import->name, "pthread_create") == 0 && !import->defined_here) {
        void *target = mpitime_import_target(import);
        if (!target || target == next_create) {
            mpitime_object_write(import->slot, create);
        }
    }
    return false;
}

void mpitime_meters_catch_threads(void)
{
    if (mpitime_parameter_is_true(MPITIME_PARAMETER_LOCKS)) {
        return; /* their stand-ins take the slots, and greet the threads */
    }
    next_create = dlsym(RTLD_DEFAULT, "pthread_create");
    if (!next_create || !mpitime_function_file(next_create)) {
        return; /* it leads through a slot, which would then lead back to us */
    }
    for (const struct link_map *object = mpitime_object_first(); object; object = object->l_next) {
        mpitime_imports_visit(object, "pthread_create", rebind, NULL);
    }
}
