/* The functions that a loaded object calls through the dynamic linker. */
#ifndef MPITIME_INTERCEPT_IMPORTS_H
#define MPITIME_INTERCEPT_IMPORTS_H

#include "opal/util/base.h"

#include <link.h>

/* The loaded object that holds `address`, or null. */
struct link_map *mpitime_object_at(const void *address);

/* Whether the object has an import slot for `symbol`. */
bool mpitime_object_imports(const struct link_map *object, const char *symbol);

#endif
