/* Looks through the loaded objects: for a runtime's functions, and for calls that miss our hooks.
 */
#include "opal/modules/openmp/hooks.h"

struct search {
    const void *runtime;
    const char *name;
    void *function;
};

static int look_in(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct link_map object = mpitime_object_from(info);
    if (mpitime_object_has_code(&object, (uintptr_t)search->runtime)) {
        search->function = mpitime_object_function(&object, search->name);
    }
    return search->function != NULL;
}

void *mpitime_openmp_function(const void *runtime, const char *name)
{
    struct search search = {runtime, name, NULL};
    dl_iterate_phdr(look_in, &search);
    return search.function;
}

/* Some of these have hooks, which an object may lack. We have none for the others. */
static bool is_needed(const char *name)
{
    static const char *const beginnings[] = {"GOMP_parallel",      "GOMP_barrier",
                                             "GOMP_doacross_wait", "GOMP_doacross_ull_wait",
                                             "__kmpc_fork_",       "__kmpc_barrier"};
    static const char *const names[] = {"GOMP_task", "GOMP_taskloop", "GOMP_loop_end",
                                        "__kmpc_omp_task_alloc"};
    bool needed = false;
    for (size_t i = 0; i < MPITIME_COUNT(beginnings); i++) {
        needed |= strncmp(name, beginnings[i], strlen(beginnings[i])) == 0;
    }
    for (size_t i = 0; i < MPITIME_COUNT(names); i++) {
        needed |= strcmp(name, names[i]) == 0;
    }
    return needed;
}

/* A slot that is not yet bound has never been called. */
static bool leads_past(const struct mpitime_import *import, void *ours)
{
    void *target = mpitime_import_target(import);
    return target && !import->defined_here && is_needed(import->name) &&
           !mpitime_object_has_code(ours, (uintptr_t)target);
}

static bool has_unseen_calls(const struct link_map *object, void *ours)
{
    return mpitime_imports_visit(object, "GOMP_", leads_past, ours) ||
           mpitime_imports_visit(object, "__kmpc_", leads_past, ours);
}

bool mpitime_openmp_is_partly_unseen(void)
{
    bool has_runtime =
        mpitime_first_definition("GOMP_barrier") || mpitime_first_definition("__kmpc_barrier");
    struct link_map *ours = has_runtime ? mpitime_object_at(has_unseen_calls) : NULL;
    return ours && mpitime_objects_visit(has_unseen_calls, ours);
}
