/* A library that is loaded only when it is needed, and called through a table of its functions. */
#ifndef MPITIME_UTIL_LIBRARY_H
#define MPITIME_UTIL_LIBRARY_H

#include "opal/util/base.h"

#include <dlfcn.h>
#include <stdio.h>

/* For a list of functions. The first declares the members of a table called `library`; the second
 * fills them from `handle` while `complete` is true, and clears that if one is missing. */
#define MPITIME_LIBRARY_FIELD(name) __typeof__(name) *(name);
#define MPITIME_LIBRARY_FIND(name)                                                                 \
    library.name = complete ? dlsym(handle, #name) : NULL;                                         \
    complete = library.name != NULL;

/* Looks where the loader does, and then where configure found it. Null leaves a dlerror(). */
static inline void *mpitime_library_open(const char *soname, const char *folder)
{
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    if (!handle) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s", folder, soname);
        handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    }
    return handle;
}

#endif
