/* The threads that are sampled: each one's source of signals, and its stack for the handler. */
#include "opal/modules/functions/threads.h"
#include "opal/util/task.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_THREADS = 1024,  /* at a time */
    MOST_OPENINGS = 1000, /* each costs some 30 us, so a thread that goes on blocking is given up */

    /* From low to high: a guard, the stack, and the walk. A handler of the program's that asks for
     * an alternate stack, and has none, runs there too. */
    GUARD = 64 * 1024,
    STACK = 192 * 1024,
    MAPPING = GUARD + STACK + sizeof(struct mpitime_walk),

    USUAL_FRAME = 5120, /* for kernels that don't tell */
    HANDLER_NEEDS = 2048,
    WALK_NEEDS = 8192
};

static struct {
    const struct mpitime_sampler *sampler;
    uint64_t period_ns;
    size_t signal_frame; /* that the kernel puts on the stack */
    pid_t process;
    pthread_key_t exit_key;
    bool is_stopped;
    size_t used;
    struct mpitime_sampled_thread at[MOST_THREADS];
} threads;

static void close_source(struct mpitime_sampled_thread *thread)
{
    void *source = __atomic_exchange_n(&thread->source, NULL, __ATOMIC_SEQ_CST);
    if (source && getpid() == threads.process) { /* a forked child has none */
        threads.sampler->close(source);
    }
}

static void put_source(struct mpitime_sampled_thread *thread, void *source)
{
    source = __atomic_exchange_n(&thread->source, source, __ATOMIC_SEQ_CST);
    if (source) {
        threads.sampler->close(source);
    }
    if (__atomic_load_n(&threads.is_stopped, __ATOMIC_SEQ_CST) ||
        __atomic_load_n(&thread->holds, __ATOMIC_SEQ_CST)) {
        close_source(thread);
    }
}

/* A signal handler may open one meanwhile. */
static void open_source(struct mpitime_sampled_thread *thread)
{
    if (!MPITIME_PEEK(thread->source) && !MPITIME_PEEK(thread->holds) &&
        !MPITIME_PEEK(threads.is_stopped) &&
        __atomic_fetch_add(&thread->openings, 1, __ATOMIC_RELAXED) < MOST_OPENINGS) {
        put_source(thread, threads.sampler->open(thread->id, thread->stride * threads.period_ns));
    }
}

void mpitime_sampled_thread_slow_down(struct mpitime_sampled_thread *thread, unsigned stride)
{
    void *source = MPITIME_PEEK(thread->source)
                       ? threads.sampler->open(thread->id, stride * threads.period_ns)
                       : NULL;
    if (source) {
        thread->stride = stride;
        put_source(thread, source);
    }
}

void mpitime_sampled_thread_hold(struct mpitime_sampled_thread *thread, enum mpitime_hold hold,
                                 bool is_held)
{
    if (is_held) {
        __atomic_fetch_or(&thread->holds, hold, __ATOMIC_SEQ_CST);
        close_source(thread);
    } else {
        __atomic_fetch_and(&thread->holds, ~(unsigned)hold, __ATOMIC_SEQ_CST);
        open_source(thread);
    }
}

/* A thread that exits from within a handler may still be on the stack, which then stays. */
static void release(void *record)
{
    struct mpitime_sampled_thread *thread = record;
    stack_t current;
    if (getpid() != threads.process) {
        return;
    }
    mpitime_sampled_thread_hold(thread, MPITIME_HOLD_EXIT, true);
    void *mapping = (char *)thread->stack.ss_sp - GUARD;
    bool is_unused = sigaltstack(NULL, &current) == 0 &&
                     (current.ss_sp != thread->stack.ss_sp ||
                      sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    MPITIME_PUBLISH(thread->id, 0);
    if (is_unused) {
        munmap(mapping, MAPPING);
    }
}

static void take_stack_from_child(void)
{
    stack_t current = {0};
    sigaltstack(NULL, &current);
    for (size_t i = 0; i < threads.used; i++) {
        if (threads.at[i].id && threads.at[i].stack.ss_sp == current.ss_sp) {
            sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
        }
    }
}

int mpitime_sampled_threads_start(const struct mpitime_sampler *sampler, uint64_t period_ns)
{
    threads.sampler = sampler;
    threads.period_ns = period_ns;
    threads.process = getpid();
    size_t frame = getauxval(51); /* AT_MINSIGSTKSZ, which older headers lack */
    threads.signal_frame = frame ? frame : USUAL_FRAME;
    int status = pthread_key_create(&threads.exit_key, release);
    return status ? status : pthread_atfork(NULL, NULL, take_stack_from_child);
}

static struct mpitime_sampled_thread *find(pid_t id)
{
    for (size_t i = 0; i < MPITIME_ACQUIRE(threads.used); i++) {
        if (MPITIME_ACQUIRE(threads.at[i].id) == id) {
            return &threads.at[i];
        }
    }
    return NULL;
}

struct mpitime_sampled_thread *mpitime_sampled_thread(void)
{
    return find(mpitime_thread_id());
}

/* Gives it an id that no thread has. */
static struct mpitime_sampled_thread *take_record(void)
{
    for (size_t i = 0; i < MOST_THREADS; i++) {
        if (__atomic_compare_exchange_n(&threads.at[i].id, &(pid_t){0}, -1, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            size_t used = MPITIME_PEEK(threads.used);
            while (used <= i && !__atomic_compare_exchange_n(&threads.used, &used, i + 1, true,
                                                             __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
            }
            return &threads.at[i];
        }
    }
    return NULL;
}

static unsigned adopt_caller(struct mpitime_sampled_thread *thread)
{
    sigset_t blocked;
    stack_t current;
    pthread_setspecific(threads.exit_key, thread);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigaltstack(NULL, &current);
    if (current.ss_flags & SS_DISABLE && sigaltstack(&thread->stack, NULL) == 0) {
        current = thread->stack;
    }
    return (sigismember(&blocked, MPITIME_SAMPLE_SIGNAL) ? (unsigned)MPITIME_HOLD_BLOCKED : 0) |
           (mpitime_stack_fits_handler(&current) ? 0 : (unsigned)MPITIME_HOLD_STACK);
}

void mpitime_sampled_thread_add(pid_t id)
{
    struct mpitime_sampled_thread *earlier = find(id); /* that had this id, and ended unseen */
    if (earlier) {
        close_source(earlier);
        MPITIME_PUBLISH(earlier->id, 0);
    }
    char *mapping = MPITIME_PEEK(threads.is_stopped)
                        ? MAP_FAILED
                        : mmap(NULL, MAPPING, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        return;
    }
    struct mpitime_sampled_thread *thread =
        mprotect(mapping + GUARD, MAPPING - GUARD, PROT_READ | PROT_WRITE) == 0 ? take_record()
                                                                                : NULL;
    if (!thread) {
        munmap(mapping, MAPPING);
        return;
    }
    thread->stack = (stack_t){.ss_sp = mapping + GUARD, .ss_size = STACK};
    thread->walk = (void *)(mapping + GUARD + STACK);
    thread->openings = 0;
    thread->stride = 1;
    thread->periods = 0;
    if (id == mpitime_thread_id()) {
        thread->holds = adopt_caller(thread);
    } else { /* it gets its stack in its first sample */
        long blocked = mpitime_task_read(id, MPITIME_TASK_BLOCKED_SIGNALS);
        thread->holds = blocked >> (MPITIME_SAMPLE_SIGNAL - 1) & 1 ? MPITIME_HOLD_BLOCKED : 0;
    }
    MPITIME_PUBLISH(thread->id, id);
    open_source(thread);
}

/* A sample may come while a handler of the program's is on that stack. */
bool mpitime_stack_fits_handler(const stack_t *stack)
{
    return stack->ss_size >= 2 * (threads.signal_frame + HANDLER_NEEDS);
}

bool mpitime_stack_fits_walk(const stack_t *stack)
{
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack->ss_sp;
    return left < stack->ss_size && left >= threads.signal_frame + WALK_NEEDS;
}

void mpitime_sampled_threads_stop(void)
{
    __atomic_store_n(&threads.is_stopped, true, __ATOMIC_SEQ_CST);
    for (size_t i = 0; i < MPITIME_ACQUIRE(threads.used); i++) {
        close_source(&threads.at[i]);
    }
}
