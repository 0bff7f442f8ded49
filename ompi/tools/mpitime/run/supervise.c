/* Supervises a command: takes its results, watches its journals, and reports when it has ended. */
#include "ompi/tools/mpitime/run/supervise.h"
#include "ompi/tools/mpitime/run/child.h"
#include "ompi/tools/mpitime/run/post_mortem.h"
#include "ompi/tools/mpitime/run/program.h"
#include "ompi/tools/mpitime/run/remote.h"
#include "ompi/tools/mpitime/run/stall.h"
#include "opal/mca/base/parameter.h"
#include "opal/mca/sampler/sampler.h"
#include "opal/util/clock.h"
#include "opal/util/warnings.h"

#include <sys/socket.h>
#include <sys/wait.h>

/* A launcher that fails may be gone before the ranks that it has killed. */
static const double dying_seconds = 0.25;

static void on_message(evutil_socket_t listener, short what, void *results)
{
    (void)what;
    results_receive(results, listener);
}

struct looking {
    struct stall *stall;
    struct results *results;
};

static void after_look(void *context)
{
    const struct looking *looking = context;
    struct results *results = looking->results;
    if (!results->job->is_launcher) {
        steps_look(&results->steps, results->child,
                   mpitime_clock_seconds(results->job->start, mpitime_clock_now()));
    }
    remote_receive(results, false);
    stall_check(looking->stall);
}

static void mark_supervised(void)
{
    mark_started(true);
}

static void wait_for_child(struct child *child, struct results *results, int listener)
{
    struct event *event =
        child->base && listener >= 0
            ? event_new(child->base, listener, EV_READ | EV_PERSIST, on_message, results)
            : NULL;
    if (event) {
        event_add(event, NULL);
    }
    child_wait(child);
    if (event) {
        event_free(event);
    }
}

/* A node's first perf event waits 10 ms for the kernel. This one does so while the launcher starts.
 */
static void try_sampler(void)
{
    struct mpitime_setting detail = mpitime_parameter_setting(MPITIME_PARAMETER_DETAIL);
    if (detail.source == MPITIME_SOURCE_DEFAULT || strcmp(detail.value, "full") == 0) {
        mpitime_component_select(&mpitime_sampler_framework,
                                 mpitime_parameter_value(MPITIME_PARAMETER_SAMPLER), NULL,
                                 &(struct mpitime_error){""});
    }
}

int supervise(struct supervision *job)
{
    struct results results;
    struct child child = {.before_exec = job->is_launcher ? NULL : mark_supervised};
    results_start(&results, job);
    int status = child_start(&child, job->path, job->words);
    if (status != 0) {
        remote_receive(NULL, true);
        return status;
    }
    results.child = child.process;
    if (job->is_launcher) {
        try_sampler();
    }
    struct observer observer = {.run_id = job->name, .after_look = after_look};
    struct stall stall = {
        .observer = &observer, .is_suspended = &child.is_suspended, .time_limit = job->stall};
    observer.context = &(struct looking){&stall, &results};
    observer_start(&observer, child.base);
    wait_for_child(&child, &results, job->listener);

    double wall = mpitime_clock_seconds(job->start, mpitime_clock_now());
    bool failed = child.wait_status != 0;
    if (WIFSIGNALED(child.wait_status)) {
        job->plain.job.complete = false;
        mpitime_warn(&job->plain.warnings, "The command was ended by signal %d (%s).",
                     WTERMSIG(child.wait_status), strsignal(WTERMSIG(child.wait_status)));
    }
    if (job->listener >= 0) {
        results_receive(&results, job->listener);
    }
    remote_receive(&results, true);
    /* MPI_Abort with a code of 0 is no failure to the launcher. */
    bool may_have_died = failed || job->is_launcher || results_await_job(&results);
    observer_await_deaths(&observer, may_have_died ? dying_seconds : 0);

    /* From here on, a process that outlives the command is refused, and reports for itself. */
    if (job->listener >= 0) {
        shutdown(job->listener, SHUT_RD);
        results_receive(&results, job->listener);
    }
    if (failed || observer.dead > 0) {
        post_mortem(&results, child.wait_status);
    }
    results_finish(&results, wall, !failed);
    observer_stop(&observer);
    stall_free(&stall);
    return child_finish(&child);
}
