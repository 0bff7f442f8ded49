/* Finds things in the process. */
#include "ompi/entry/lookup.h"
#include "opal/intercept/imports.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

const char *mpitime_lookup_folder;

static const struct link_map *own_object(void)
{
    static const struct link_map *own;
    if (!MPITIME_PEEK(own)) {
        MPITIME_POKE(own, mpitime_object_at(&own));
    }
    return MPITIME_PEEK(own);
}

/* dladdr() would say the same, but it searches a symbol table each time. */
static bool is_ours(const void *address)
{
    return (uintptr_t)address >= own_object()->l_addr &&
           (uintptr_t)address < (uintptr_t)own_object()->l_ld;
}

static void *open_if_it_sees(const struct link_map *object, const char *symbol)
{
    void *handle = *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (handle && (!found || is_ours(found))) {
        dlclose(handle);
        return NULL;
    }
    return handle;
}

void *mpitime_lookup_scope(const char *symbol, const void *caller, void *usual)
{
    const struct link_map *object = mpitime_object_at(caller);
    void *handle = object ? open_if_it_sees(object, symbol) : NULL;

    /* A real MPI may have entered the global scope since the caller was bound to its stand-in. */
    bool has_stand_in = handle && !dlsym(handle, "PMPI_Init");
    if (!has_stand_in && dlsym(RTLD_NEXT, symbol)) {
        return NULL;
    }
    handle = handle ? handle : usual;
    for (object = own_object()->l_next; object && !handle; object = object->l_next) {
        handle = open_if_it_sees(object, symbol);
    }
    return handle;
}

void *mpitime_lookup_next(const char *symbol, void *scope)
{
    void *next = scope ? dlsym(scope, symbol) : NULL;
    return next && !is_ours(next) ? next : dlsym(RTLD_NEXT, symbol);
}

const char *mpitime_lookup_rival(const char *symbol)
{
    void *first = dlsym(RTLD_DEFAULT, symbol);
    return first && !is_ours(first) ? mpitime_function_file(first) : NULL;
}

static int has_stem_of(struct dl_phdr_info *object, size_t size, void *soname)
{
    (void)size;
    return strncmp(basename(object->dlpi_name), soname, strcspn(soname, ".") + 1) == 0;
}

void *mpitime_lookup_loaded(const char *soname)
{
    /* For one that is absent, dlopen would try every folder of the library path, on every rank. */
    return dl_iterate_phdr(has_stem_of, (void *)soname) ? dlopen(soname, RTLD_LAZY | RTLD_NOLOAD)
                                                        : NULL;
}

const void *mpitime_lookup_table(const char *soname, const char *symbol,
                                 struct mpitime_error *error)
{
    const char *own = mpitime_lookup_folder ? mpitime_lookup_folder : own_object()->l_name;
    const char *slash = strrchr(own, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash - own) + 1 : 0, own, soname);

    /* The program may have brought its own copy, and there must be only one. */
    void *handle = mpitime_lookup_loaded(soname);
    handle = handle ? handle : dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const char *table = handle ? dlsym(handle, symbol) : NULL;
    if (!table) {
        mpitime_fail(error, ENOENT, "%s", dlerror());
    } else if (strcmp(table, PACKAGE_VERSION) != 0) {
        mpitime_fail(error, EINVAL, "%s is version %s, not " PACKAGE_VERSION, soname, table);
        return NULL;
    }
    return table;
}
