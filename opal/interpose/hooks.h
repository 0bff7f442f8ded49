/* The registry of hooks: our functions that take the place of others in import slots. */
#ifndef MPITIME_INTERPOSE_HOOKS_H
#define MPITIME_INTERPOSE_HOOKS_H

#include "opal/interpose/imports.h"

/* For one function. A slot that leads to another tool's version of it is left alone. */
struct mpitime_hook {
    const char *name; /* null at the end of a table */
    void *function;
    const char *trial_name; /* of a function that it needs too, or null */

    /* Found before the first slot is rewritten. */
    void *next, *trial;
};

/* Its functions run under the loader's lock, so they must call no dl* function. */
struct mpitime_hook_set {
    const char *prefix;  /* with which the names of all its imports start, or null */
    const char *library; /* if set, it is applied only while one of this name is loaded */

    /* Which objects get it. Null for all, but libc and the other libraries that we need. */
    bool (*wants)(const struct link_map *object, void *context);

    /* Either a table; or a function that returns what the slot is to lead to, or null. */
    struct mpitime_hook *hooks;
    void *(*choose)(const struct mpitime_import *import, void *context);

    void (*missed)(const struct link_map *object, void *context); /* a slot could not be written */
    void *context;

    /* The registry's own. */
    struct mpitime_hook_set *next, *next_for_object;
    uint64_t filter[4]; /* a bit for the beginning of each name that it may want */
    bool is_registered, is_due, is_new;
};

/* Applies a set once, to the objects that are loaded now. */
void mpitime_hooks_apply(const struct mpitime_hook_set *set);

/* The rest may be called inside an annotation. They keep away from dlopen and dlsym, which wait for
 * other threads' constructors, run those that are pending out of their order, and erase dlerror().
 */

/* Keeps a set for good, unless it is kept already. It takes effect at the next update. */
void mpitime_hooks_register(struct mpitime_hook_set *set);

/* Applies the registered sets to the objects that lack them. Not under the recorder's lock. */
void mpitime_hooks_update(void);

/* Asks for an update whenever the program has loaded an object; and tells whether anyone has. */
void mpitime_hooks_follow_loads(void);
bool mpitime_hooks_are_following(void);

/* Follows loads, and lets `answer` go before each dlsym but those of RTLD_NEXT. Null is no answer.
 * There may be two such functions. */
typedef void *mpitime_answerer(void *handle, const char *name);
void mpitime_hooks_answer_look_ups(mpitime_answerer *answer);

/* What a null `wants` stands for. */
bool mpitime_hooks_suit(const struct link_map *object);

/* The first functions of that name in the order of loading, but for the entry library's. */
struct mpitime_definitions {
    size_t count;
    void *at[3];
};

struct mpitime_definitions mpitime_definitions(const char *name);

/* The first of them, or null. */
void *mpitime_first_definition(const char *name);

#endif
