/* Samples by the kernel's task clock, through perf_event_open. It needs no hardware counter. */
#include "opal/mca/sampler/sampler.h"
#include "opal/util/task.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In user mode only, so no system call is interrupted. The mapping of the event's first page keeps
 * it alive once its descriptor is closed. A signal handler may open and close a source, so mmap()
 * and munmap() are not called: UCX and Open MPI replace them with functions that take a lock. */
static void *open_source(pid_t thread, uint64_t period_ns)
{
    if (prctl(PR_GET_SECCOMP) > 0) { /* the program may have added a filter since the probe */
        errno = EPERM;
        return NULL;
    }
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = period_ns,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    int descriptor =
        (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    void *page = MAP_FAILED;
    if (fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) == 0 &&
        fcntl(descriptor, F_SETSIG, MPITIME_SAMPLE_SIGNAL) == 0 &&
        fcntl(descriptor, F_SETFL, O_ASYNC) == 0) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        page = (void *)syscall(SYS_mmap, NULL, 1L, PROT_READ, MAP_SHARED, descriptor, 0L);
    }
    int failure = errno;
    syscall(SYS_close, descriptor); /* close() is a cancellation point */
    errno = failure;
    return page == MAP_FAILED ? NULL : page;
}

static void close_source(void *source)
{
    syscall(SYS_munmap, source, 1L);
}

static unsigned periods(const siginfo_t *signal)
{
    return signal->si_code == POLL_IN;
}

static int probe(struct mpitime_error *why_not)
{
    if (prctl(PR_GET_SECCOMP) > 0) {
        return mpitime_fail(why_not, EPERM,
                            "a seccomp filter is on, which may kill a process that tries perf");
    }
    void *source = open_source(mpitime_thread_id(), INT64_MAX);
    if (!source) {
        int failure = errno;
        return mpitime_fail(why_not, failure, "perf_event_open: %s%s", strerror(failure),
                            failure == EACCES ? "; kernel.perf_event_paranoid is above 2" : "");
    }
    close_source(source);
    return 0;
}

const struct mpitime_sampler mpitime_sampler_perf = {
    .component = {.name = "perf", .priority = 50, .probe = probe},
    .open = open_source,
    .close = close_source,
    .periods = periods,
};
