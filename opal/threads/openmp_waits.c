/* Stands in for libgomp's critical sections, locks and barriers, which use no lock of POSIX. */
#include "opal/record/journal.h"
#include "opal/threads/stand_in.h"
#include "opal/util/hash.h"

enum {
    GATES = 64
};

/* X(name, trial, how) */
#define STAND_INS(X)                                                                               \
    X(GOMP_critical_start, NULL, enter_unnamed)                                                    \
    X(GOMP_critical_end, NULL, leave_unnamed)                                                      \
    X(GOMP_critical_name_start, NULL, enter_named)                                                 \
    X(GOMP_critical_name_end, NULL, leave_named)                                                   \
    X(omp_set_lock, "omp_test_lock", set_lock)                                                     \
    X(omp_set_lock_, "omp_test_lock_", set_lock)                                                   \
    X(omp_set_nest_lock, "omp_test_nest_lock", set_lock)                                           \
    X(omp_set_nest_lock_, "omp_test_nest_lock_", set_lock)                                         \
    X(GOMP_barrier, NULL, meet)                                                                    \
    X(GOMP_barrier_cancel, NULL, meet)                                                             \
    X(GOMP_loop_end, NULL, meet)                                                                   \
    X(GOMP_loop_end_cancel, NULL, meet)                                                            \
    X(GOMP_sections_end, NULL, meet)                                                               \
    X(GOMP_sections_end_cancel, NULL, meet)

#define NUMBER(name, trial, how) NUMBER_##name,
enum {
    STAND_INS(NUMBER)
};

/* A critical section can't be tried, so we count the threads that are in it or want to be. Sections
 * that share a count only have a few calls timed that did not have to wait. */
static struct {
    _Alignas(MPITIME_CACHE_LINE) int threads;
} gates[GATES + 1];

static int pass_on(const struct mpitime_thread_stand_in *stand_in, void *object)
{
    return ((mpitime_waiting_function *)stand_in->next)(object, 0, 0, 0);
}

static int wait_in(const struct mpitime_thread_stand_in *stand_in, void *object,
                   enum mpitime_wait_class class, const void *caller)
{
    return mpitime_wait((mpitime_waiting_function *)stand_in->next, object, 0, 0, 0, class, caller);
}

static int *gate_of(const void *name)
{
    return &gates[name ? mpitime_hash_word((uintptr_t)name) % GATES : GATES].threads;
}

static int enter_named(const struct mpitime_thread_stand_in *stand_in, void *name,
                       const void *caller)
{
    return __atomic_fetch_add(gate_of(name), 1, __ATOMIC_RELAXED) > 0
               ? wait_in(stand_in, name, MPITIME_WAIT_OPENMP_CRITICAL, caller)
               : pass_on(stand_in, name);
}

/* A section may have been entered before we came, and then the count would fall short for ever. */
static int leave_named(const struct mpitime_thread_stand_in *stand_in, void *name,
                       const void *caller)
{
    (void)caller;
    if (MPITIME_UNLIKELY(__atomic_fetch_sub(gate_of(name), 1, __ATOMIC_RELAXED) <= 0)) {
        __atomic_fetch_add(gate_of(name), 1, __ATOMIC_RELAXED);
    }
    return pass_on(stand_in, name);
}

static int enter_unnamed(const struct mpitime_thread_stand_in *stand_in, void *junk,
                         const void *caller)
{
    (void)junk;
    return enter_named(stand_in, NULL, caller);
}

static int leave_unnamed(const struct mpitime_thread_stand_in *stand_in, void *junk,
                         const void *caller)
{
    (void)junk;
    return leave_named(stand_in, NULL, caller);
}

static int set_lock(const struct mpitime_thread_stand_in *stand_in, void *lock, const void *caller)
{
    return ((int (*)(void *))stand_in->trial)(lock)
               ? 0
               : wait_in(stand_in, lock, MPITIME_WAIT_OPENMP_LOCK, caller);
}

static int meet(const struct mpitime_thread_stand_in *stand_in, void *junk, const void *caller)
{
    return wait_in(stand_in, junk, MPITIME_WAIT_OPENMP_BARRIER, caller);
}

#define DEFINE(name, trial, how)                                                                   \
    static int stand_in_##name(void *object)                                                       \
    {                                                                                              \
        return how(&mpitime_openmp_wait_stand_ins[NUMBER_##name], object,                          \
                   __builtin_return_address(0));                                                   \
    }
STAND_INS(DEFINE)

#define LIST(symbol, trial, how)                                                                   \
    {.name = #symbol, .function = stand_in_##symbol, .trial_name = (trial)},
struct mpitime_thread_stand_in mpitime_openmp_wait_stand_ins[] = {STAND_INS(LIST){0}};
