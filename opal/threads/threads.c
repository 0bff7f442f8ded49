/* Leads the program's calls to our stand-ins, by rewriting its import slots. */
#include "opal/threads/threads.h"
#include "opal/intercept/imports.h"
#include "opal/mca/base/parameter.h"
#include "opal/record/recorder.h"
#include "opal/record/session.h"
#include "opal/threads/demangle.h"
#include "opal/threads/roster.h"
#include "opal/threads/sites.h"
#include "opal/threads/stand_in.h"
#include "opal/util/warnings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These lie below the locks, or are what we need in order to time them. */
static const char *const spared[] = {"libc.",      "libpthread.", "ld-linux", "libmpitime",
                                     "libgcc_s.",  "libtsan.",    "libasan.", "libclang_rt.",
                                     "linux-vdso", NULL};
static const char *const openmp[] = {"libgomp", NULL};
static const char *const other_openmp[] = {"libomp", "libiomp", "libnvomp", NULL};

static struct {
    unsigned wanted;
    bool busy;
    unsigned served;          /* what the objects so far have been rebound for */
    unsigned long long loads; /* of which we have caught up with this many */
} state;

static void catch_up(void);
static struct mpitime_thread_stand_in loader_stand_ins[2];

/* Whoever loads an object goes on to look something up in it. We can't stand in for dlopen itself,
 * which searches its caller's paths; and this has to be a jump, for RTLD_NEXT. */
MPITIME_JUMPING static void *look_up(void *scope, const char *name)
{
    if (scope != RTLD_DEFAULT && scope != RTLD_NEXT) {
        catch_up();
    }
    MPITIME_JUMP((__typeof__(look_up) *)loader_stand_ins->next)(scope, name);
}

static struct mpitime_thread_stand_in loader_stand_ins[2] = {
    {.name = "dlsym", .function = look_up}};

static struct mpitime_thread_stand_in *stand_in_for(const char *name)
{
    static const struct {
        struct mpitime_thread_stand_in *first;
        unsigned want;
    } tables[] = {{mpitime_openmp_team_stand_ins, 0},
                  {mpitime_start_stand_ins, MPITIME_WANT_STARTS},
                  {loader_stand_ins, MPITIME_WANT_STARTS},
                  {mpitime_lock_stand_ins, MPITIME_WANT_LOCKS},
                  {mpitime_openmp_wait_stand_ins, MPITIME_WANT_LOCKS}};
    for (size_t i = 0; i < MPITIME_COUNT(tables); i++) {
        for (struct mpitime_thread_stand_in *stand_in = tables[i].first;
             stand_in->name && !(tables[i].want & ~state.served); stand_in++) {
            if (*name == *stand_in->name && strcmp(name, stand_in->name) == 0) {
                return stand_in;
            }
        }
    }
    return NULL;
}

/* A program that takes a function's address has an entry for it which leads back to its own slot.
 */
static void *definition_of(const char *name, void *scope)
{
    void *first = dlsym(RTLD_DEFAULT, name);
    if (first && !mpitime_function_file(first)) {
        first = dlsym(RTLD_NEXT, name);
    }
    return first ? first : dlsym(scope, name);
}

/* Conditions and OpenMP's locks each had another layout once, whose functions are still there. */
static bool is_outdated(const struct mpitime_import *import)
{
    const char *version = mpitime_import_version(import);
    return (strncmp(import->name, "pthread_cond_", strlen("pthread_cond_")) == 0 &&
            (!*version || strcmp(version, "GLIBC_2.2.5") == 0)) ||
           strcmp(version, "OMP_1.0") == 0;
}

static bool rebind_import(const struct mpitime_import *import, void *scope)
{
    struct mpitime_thread_stand_in *stand_in = stand_in_for(import->name);
    if (!stand_in || import->defined_here || !*import->slot || is_outdated(import)) {
        return false;
    }
    void *definition = definition_of(import->name, scope);
    if (!stand_in->next && definition) {
        stand_in->trial = stand_in->trial_name ? definition_of(stand_in->trial_name, scope) : NULL;
        stand_in->next = !stand_in->trial_name || stand_in->trial ? definition : NULL;
    }
    /* An object may have a library of its own, as Python's packages do. */
    void *target = mpitime_import_target(import);
    if (definition && definition == stand_in->next &&
        (!target || target == definition || !mpitime_function_file(target))) {
        mpitime_object_write(import->slot, stand_in->function);
    }
    return false;
}

/* Opening it waits until it has been relocated, and keeps it from being unloaded. */
static void rebind_object(const char *path)
{
    void *scope = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *object = NULL;
    if (!scope) {
        return;
    }
    if (dlinfo(scope, RTLD_DI_LINKMAP, &object) == 0 && !mpitime_object_is_named(object, spared)) {
        mpitime_imports_visit(object, state.served ? "" : "GOMP_", rebind_import, scope);
        if ((state.served & MPITIME_WANT_LOCKS) &&
            mpitime_object_is_named(object, (const char *[]){"libstdc++", "libc++", NULL})) {
            mpitime_demangler_find(scope);
            mpitime_sites_find_unwinder(scope);
        }
        if ((state.served & MPITIME_WANT_LOCKS) && mpitime_object_is_named(object, other_openmp)) {
            mpitime_session_warn("OpenMP's waits are timed only with libgomp, not with %.100s.",
                                 mpitime_object_name(object));
        }
    }
    dlclose(scope);
}

struct census {
    unsigned long long loads;
    size_t count, wanted;
    bool has_openmp;
    char *path; /* gets that of the wanted object */
};

static int count_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct census *census = context;
    census->loads = object->dlpi_adds;
    if (!census->path && census->loads == state.loads && state.served == mpitime_threads_wanted()) {
        return true;
    }
    census->has_openmp |=
        mpitime_object_is_named(&(struct link_map){.l_name = (char *)object->dlpi_name}, openmp);
    if (census->count++ == census->wanted && census->path) {
        snprintf(census->path, PATH_MAX, "%s", object->dlpi_name);
        return true;
    }
    return false;
}

/* New objects are the last in the list. Those that are unloaded meanwhile move them forwards, so
 * the list is gone through backwards. */
static void rebind_new_objects(void)
{
    static char path[PATH_MAX];
    struct census census = {0};
    dl_iterate_phdr(count_object, &census);
    unsigned wanted = mpitime_threads_wanted();
    bool all = state.served != wanted;
    size_t fresh = all ? census.count : MPITIME_MIN(census.count, census.loads - state.loads);
    state.loads = census.loads;
    state.served = fresh > 0 ? wanted : state.served;
    for (size_t i = 1; (wanted || census.has_openmp) && i <= fresh; i++) {
        if (dl_iterate_phdr(count_object,
                            &(struct census){.wanted = census.count - i, .path = path})) {
            rebind_object(path);
        }
    }
    if (fresh > 0 && (wanted || census.has_openmp)) {
        dlerror(); /* our failed look-ups are not the program's */
    }
}

static void catch_up(void)
{
    if (!__atomic_exchange_n(&state.busy, true, __ATOMIC_ACQUIRE)) {
        int saved = errno;
        rebind_new_objects();
        errno = saved;
        MPITIME_PUBLISH(state.busy, false);
    }
}

void mpitime_threads_catch_up(void)
{
    static _Thread_local signed char is_main __attribute__((tls_model("initial-exec")));
    if (!is_main) {
        is_main = syscall(SYS_gettid) == getpid() ? 1 : -1;
    }
    if (is_main > 0) {
        catch_up();
    }
}

void mpitime_threads_want(unsigned wants)
{
    __atomic_fetch_or(&state.wanted, wants, __ATOMIC_RELAXED);
}

unsigned mpitime_threads_wanted(void)
{
    return MPITIME_PEEK(state.wanted);
}

void mpitime_threads_start(struct mpitime_buffer *warnings)
{
    const struct mpitime_component *timer = &mpitime_recorder.calibration.timer->component;
    if (!mpitime_parameter_is_true(MPITIME_PARAMETER_LOCKS)) {
        return;
    }
    if (timer->only_by_name) {
        mpitime_warn(warnings, "Locks are not timed under timer %s.", timer->name);
        return;
    }
    mpitime_waits_start();
    if (mpitime_roster_start() == 0) {
        mpitime_threads_want(MPITIME_WANT_STARTS | MPITIME_WANT_LOCKS);
    }
}
