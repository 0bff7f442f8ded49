/* Where each call site's call goes. Routes are only ever added, so readers need no lock. */
#include "ompi/entry/routes.h"
#include "opal/util/hash.h"

#include <stdlib.h>

enum {
    BUCKETS = 256
};

struct route {
    struct route *older;
    const void *caller;
    enum mpitime_call call;
    mpitime_function *next;
};

static struct route **bucket_of(const void *caller)
{
    static struct route *buckets[BUCKETS];
    return &buckets[mpitime_hash_word((uintptr_t)caller) % BUCKETS];
}

mpitime_function *mpitime_route_find(enum mpitime_call call, const void *caller)
{
    const struct route *route = MPITIME_ACQUIRE(*bucket_of(caller));
    while (route && (route->caller != caller || route->call != call)) {
        route = route->older;
    }
    return route ? route->next : NULL;
}

void mpitime_route_add(enum mpitime_call call, const void *caller, mpitime_function *next)
{
    struct route **bucket = bucket_of(caller);
    struct route *route = malloc(sizeof *route);
    if (route) {
        *route = (struct route){MPITIME_PEEK(*bucket), caller, call, next};
        while (!__atomic_compare_exchange_n(bucket, &route->older, route, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED)) {
        }
    }
}
