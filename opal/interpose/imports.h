/* The functions that a loaded object calls through the dynamic linker. */
#ifndef MPITIME_INTERPOSE_IMPORTS_H
#define MPITIME_INTERPOSE_IMPORTS_H

#include "opal/util/base.h"

#include <link.h>

/* The loaded object that holds `address`, or null. The caller must know that it stays loaded. */
struct link_map *mpitime_object_at(const void *address);

/* The file that defines the function at `address`. Null for the entry that stands for a library's
 * function in a program which takes its address: that leads through the program's import slot. */
const char *mpitime_function_file(const void *address);

/* The last part of its file's path; "" for the program itself. */
const char *mpitime_object_name(const struct link_map *object);

/* Whether that name starts with one of `beginnings`, which end with null. */
bool mpitime_object_is_named(const struct link_map *object, const char *const *beginnings);

/* Whether `address` is in the object's code, which comes before its dynamic section. */
static inline bool mpitime_object_has_code(const struct link_map *object, uintptr_t address)
{
    return address >= object->l_addr && address < (uintptr_t)object->l_ld;
}

/* Returns true to stop. `object` lasts only as long as the call. */
typedef bool mpitime_object_visitor(const struct link_map *object, void *context);

/* Visits the program and then the other objects in the order of loading, but for any that another
 * thread is still loading. Returns whether it was stopped.
 *
 * This is the only safe way through them: the loader's lock on its list is held, so none can be
 * unloaded. dlopen takes that lock after its main one, so a visitor must call no dl* function. */
bool mpitime_objects_visit(mpitime_object_visitor *visit, void *context);

/* A place that the object's calls of one function go through. */
struct mpitime_import {
    const struct link_map *object;
    const char *name;
    void **slot;
    bool defined_here; /* the object has such a function itself */
    size_t symbol;     /* its number in the object's table */
};

/* Returns true to stop. */
typedef bool mpitime_import_visitor(const struct mpitime_import *import, void *context);

/* Visits the imports whose names start with `prefix`. Returns whether it was stopped. */
bool mpitime_imports_visit(const struct link_map *object, const char *prefix,
                           mpitime_import_visitor *visit, void *context);

/* Whether it imports dlopen. It has the form of a visitor. */
bool mpitime_object_opens_libraries(const struct link_map *object, void *unused);

/* What the slot leads to; null if it has not been bound yet, or leads into its own object. */
void *mpitime_import_target(const struct mpitime_import *import);

/* The version of the function that the object asks for, or "". */
const char *mpitime_import_version(const struct mpitime_import *import);

/* The rest take no lock for which a constructor may be waiting, and leave dlerror() alone. */

/* Enough of a link map for the functions here, from what dl_iterate_phdr gives. */
struct link_map mpitime_object_from(const struct dl_phdr_info *info);

/* Whether the loader, which may be at work on another thread, has finished with the object's slots.
 */
bool mpitime_object_is_sealed(const struct dl_phdr_info *info);

/* The default version of a function that the object itself exports, or null. */
void *mpitime_object_function(const struct link_map *object, const char *name);

/* Writes a pointer in a loaded object's data, even if the loader has since made that read-only. */
int mpitime_object_write(void **slot, void *value);

/* Leads the object's calls of one function to `hook`, for good. Returns whether it has any. */
bool mpitime_import_replace(const struct link_map *object, const char *name, void *hook);

#endif
