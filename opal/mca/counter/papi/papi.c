/* Any event that PAPI can count for a thread. The library is loaded only for such an event.
 *
 * Each thread has an event set, and the process has none: PAPI can't have one inherited on a
 * machine without hardware counters, and elsewhere it would take each counter twice.
 */
#include "opal/mca/counter/counter.h"
#include "opal/mca/counter/papi/descriptors.h"
#include "opal/util/library.h"

#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>

#define FUNCTIONS(X)                                                                               \
    X(PAPI_library_init)                                                                           \
    X(PAPI_thread_init)                                                                            \
    X(PAPI_unregister_thread)                                                                      \
    X(PAPI_get_component_info)                                                                     \
    X(PAPI_get_event_component)                                                                    \
    X(PAPI_event_name_to_code)                                                                     \
    X(PAPI_create_eventset)                                                                        \
    X(PAPI_add_event)                                                                              \
    X(PAPI_cleanup_eventset)                                                                       \
    X(PAPI_destroy_eventset)                                                                       \
    X(PAPI_start)                                                                                  \
    X(PAPI_read)                                                                                   \
    X(PAPI_stop)                                                                                   \
    X(PAPI_strerror)

enum {
    PROCESSOR = 0, /* PAPI's component for the processor and the kernel */
    NAME_SIZE = 256
};

static struct {
    FUNCTIONS(MPITIME_LIBRARY_FIELD)
} library;

static struct {
    int codes[MPITIME_MOST_COUNTERS];
    size_t count;
} added;

static const char *describe(int result)
{
    const char *text = library.PAPI_strerror(result);
    return text ? text : "unknown error";
}

static int load(struct mpitime_error *why_not)
{
    /* A thread can have one event set running, so ours would make the program's fail. */
    if (dlsym(RTLD_DEFAULT, "PAPI_library_init") ||
        dlopen(MPITIME_PAPI_SONAME, RTLD_LAZY | RTLD_NOLOAD)) {
        return mpitime_fail(why_not, EBUSY, "the program has PAPI loaded for its own use");
    }
    void *handle = mpitime_library_open(MPITIME_PAPI_SONAME, MPITIME_PAPI_LIBDIR);
    bool complete = handle != NULL;
    FUNCTIONS(MPITIME_LIBRARY_FIND)
    if (!complete) {
        return mpitime_fail(why_not, ENOENT, "can't load PAPI: %s", dlerror());
    }
    int result = library.PAPI_library_init(PAPI_VER_CURRENT);
    result = result == PAPI_VER_CURRENT ? library.PAPI_thread_init(pthread_self) : result;
    if (result != PAPI_OK) {
        return mpitime_fail(why_not, ENOTSUP, "PAPI does not start: %s", describe(result));
    }
    PAPI_component_info_t *processor = (void *)library.PAPI_get_component_info(PROCESSOR);
    if (!processor || processor->disabled) {
        return mpitime_fail(why_not, ENOTSUP, "PAPI can't count here: %s",
                            processor ? processor->disabled_reason : "it has no components");
    }
    /* Reading by rdpmc gives the reader's CPU, which is wrong for another thread's event set. PAPI
     * has no call to turn it off, but follows this field. */
    processor->fast_counter_read = 0;
    return 0;
}

static int probe(struct mpitime_error *why_not)
{
    static struct mpitime_error reason;
    static int status = -1;
    if (status < 0) {
        status = load(&reason);
        dlerror(); /* our failed look-ups are not the program's */
    }
    *why_not = reason;
    return status;
}

static void discard(int set)
{
    long long unused[MPITIME_MOST_COUNTERS];
    library.PAPI_stop(set, unused);
    library.PAPI_cleanup_eventset(set);
    library.PAPI_destroy_eventset(&set);
}

/* Starts the first `count` of the events on this thread. Returns PAPI's result. */
static int start_set(int *set, size_t count)
{
    *set = PAPI_NULL;
    int result = library.PAPI_create_eventset(set);
    for (size_t i = 0; i < count && result == PAPI_OK; i++) {
        result = library.PAPI_add_event(*set, added.codes[i]);
    }
    result = result == PAPI_OK ? library.PAPI_start(*set) : result;
    if (result != PAPI_OK && *set != PAPI_NULL) {
        discard(*set);
    }
    return result;
}

/* PAPI counts in user mode unless told otherwise, and there these would always be 0. */
static bool happens_in_kernel(const char *event)
{
    static const char *const names[] = {"cs",
                                        "context-switches",
                                        "perf_count_sw_context_switches",
                                        "migrations",
                                        "cpu-migrations",
                                        "perf_count_sw_cpu_migrations",
                                        "cgroup-switches",
                                        "perf_count_sw_cgroup_switches"};
    const char *name =
        strncasecmp(event, "perf::", strlen("perf::")) ? event : event + strlen("perf::");
    for (size_t i = 0; i < MPITIME_COUNT(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static int refuse(int result, struct mpitime_error *why_not)
{
    const char *reason = "PAPI can't count it";
    if (result == PAPI_ENOEVNT) {
        reason = "this machine has no counter for it";
    } else if (result == PAPI_EPERM) {
        reason = "the kernel does not allow it; see /proc/sys/kernel/perf_event_paranoid";
    } else if (added.count > 0 && (result == PAPI_ECNFLCT || result == PAPI_ECOUNT)) {
        reason = "the processor can't count it together with the events before it";
    }
    return mpitime_fail(why_not, ENOTSUP, "%s (PAPI: %s)", reason, describe(result));
}

/* PAPI lists events that the machine lacks, so only a trial can tell. */
static int add(const char *event, struct mpitime_error *why_not)
{
    char name[NAME_SIZE];
    int *code = &added.codes[added.count];
    snprintf(name, sizeof name, "%s%s", event, happens_in_kernel(event) ? ":u=1:k=1" : "");
    if (library.PAPI_event_name_to_code(name, code) != PAPI_OK) {
        return mpitime_fail(why_not, ENOENT,
                            "neither rusage nor PAPI knows such an event here; see `mpitime info` "
                            "and `papi_native_avail`");
    }
    if (library.PAPI_get_event_component(*code) > PROCESSOR) {
        return mpitime_fail(why_not, ENOTSUP,
                            "it is not one of the events that the kernel counts for each thread");
    }
    int set = PAPI_NULL;
    int result = start_set(&set, added.count + 1);
    if (result != PAPI_OK) {
        return refuse(result, why_not);
    }
    discard(set);
    added.count++;
    return 0;
}

static int open_thread(void **thread, struct mpitime_error *why_not)
{
    static struct mpitime_padding padding;
    int *set = malloc(sizeof *set);
    int status = set ? mpitime_padding_take(&padding) : ENOMEM;
    int result = status == 0 ? start_set(set, added.count) : PAPI_OK;
    mpitime_padding_release(&padding);
    if (status != 0) {
        free(set);
        return mpitime_fail(why_not, status, "%s", strerror(status));
    }
    if (result != PAPI_OK) {
        free(set);
        library.PAPI_unregister_thread();
        return refuse(result, why_not);
    }
    *thread = set;
    return 0;
}

/* A later thread may have the same pthread_self(), so PAPI must forget this one. */
static void close_thread(void *thread)
{
    if (mpitime_descriptors_are_intact()) {
        discard(*(int *)thread);
        library.PAPI_unregister_thread();
    }
    free(thread);
}

static int read_thread(void *thread, uint64_t *values)
{
    if (!mpitime_descriptors_are_intact()) {
        return EBADF;
    }
    long long counts[MPITIME_MOST_COUNTERS];
    if (library.PAPI_read(*(int *)thread, counts) != PAPI_OK) {
        return EIO;
    }
    for (size_t i = 0; i < added.count; i++) {
        values[i] = (uint64_t)counts[i];
    }
    return 0;
}

const struct mpitime_counter mpitime_counter_papi = {
    .component = {.name = "papi", .priority = 10, .probe = probe},
    .add = add,
    .open = open_thread,
    .close = close_thread,
    .read = read_thread,
};
