/* The event loop: the child's exit, signals to pass on, and arriving results. */
#include "ompi/tools/mpitime/supervise.h"
#include "ompi/tools/mpitime/arrivals.h"
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/program.h"
#include "ompi/tools/mpitime/witness.h"
#include "opal/util/clock.h"
#include "opal/util/warnings.h"

#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* We take all others, and pass them on. These stop and continue us with the job, or are our own. */
static const int unwatched_signals[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG};

struct loop {
    struct event_base *base;
    struct arrivals arrivals;
    struct witness witness;
    pid_t child;
    int wait_status;
    bool ended;
};

static void pass_on(const struct loop *loop, int number)
{
    if (!witness_got(&loop->witness, number) || getpgid(loop->child) != getpgrp()) {
        kill(loop->child, number);
        return;
    }
    /* timeout(1) signals us, and then the group. The job has had the one that counts. */
    sigset_t same;
    sigemptyset(&same);
    sigaddset(&same, number);
    sigtimedwait(&same, NULL, &(struct timespec){0});
}

static void on_signal(evutil_socket_t signals, short what, void *context)
{
    (void)what;
    struct loop *loop = context;
    struct signalfd_siginfo signal;
    while (!loop->ended && read(signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo == SIGCHLD) {
            loop->ended = waitpid(loop->child, &loop->wait_status, WNOHANG) == loop->child;
        } else if (signal.ssi_pid != (uint32_t)getpid()) {
            pass_on(loop, (int)signal.ssi_signo);
        }
    }
    if (loop->ended) {
        event_base_loopbreak(loop->base);
    }
}

static void on_arrival(evutil_socket_t listener, short what, void *context)
{
    (void)what;
    arrivals_receive(&((struct loop *)context)->arrivals, listener);
}

/* Returns 0 once the child runs the command, or else the exit status. */
static int start_child(const struct supervision *job, const sigset_t *mask, pid_t *child)
{
    /* If children were set to be ignored, there would be no status to wait for. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0 || (*child = fork()) < 0) {
        mpitime_say("can't start %s: %s", job->words[0], strerror(errno));
        return EXIT_TROUBLE;
    }
    unsigned char status = 0;
    if (*child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we can't pass on */
        sigaction(SIGCHLD, &inherited, NULL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (!job->is_launcher) {
            mark_started(true);
        }
        status = (unsigned char)program_execute(job->path, job->words);
        _exit(write(failure[1], &status, 1) == 1 ? status : EXIT_TROUBLE);
    }
    close(failure[1]);
    if (read(failure[0], &status, 1) == 1) {
        waitpid(*child, NULL, 0);
    }
    close(failure[0]);
    return status;
}

static void run_loop(struct loop *loop, int listener, const sigset_t *watched)
{
    int signals = signalfd(-1, watched, SFD_CLOEXEC | SFD_NONBLOCK);
    loop->base = signals >= 0 ? event_base_new() : NULL;
    struct event *events[] = {
        loop->base ? event_new(loop->base, signals, EV_READ | EV_PERSIST, on_signal, loop) : NULL,
        loop->base && listener >= 0
            ? event_new(loop->base, listener, EV_READ | EV_PERSIST, on_arrival, loop)
            : NULL};
    if (events[0] && event_add(events[0], NULL) == 0) {
        if (events[1]) {
            event_add(events[1], NULL);
        }
        event_base_dispatch(loop->base);
    }
    if (!loop->ended) { /* the loop failed us, but the job's status still counts */
        waitpid(loop->child, &loop->wait_status, 0);
    }
    for (size_t i = 0; i < MPITIME_COUNT(events); i++) {
        if (events[i]) {
            event_free(events[i]);
        }
    }
    if (loop->base) {
        event_base_free(loop->base);
    }
}

static int end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    int number = WTERMSIG(wait_status);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* our core file must not replace the job's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(number);
    return 128 + number;
}

int supervise(struct supervision *job)
{
    sigset_t watched;
    sigset_t inherited;
    sigfillset(&watched);
    for (size_t i = 0; i < MPITIME_COUNT(unwatched_signals); i++) {
        sigdelset(&watched, unwatched_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &watched, &inherited);

    struct loop loop = {0};
    arrivals_start(&loop.arrivals, job);
    int status = start_child(job, &inherited, &loop.child);
    if (status != 0) {
        return status;
    }
    loop.arrivals.child = loop.child;
    witness_start(&loop.witness); /* second, so that the job does not wait for it */
    run_loop(&loop, job->listener, &watched);
    double wall = mpitime_clock_seconds(job->start, mpitime_clock_now());
    witness_stop(&loop.witness);
    if (WIFSIGNALED(loop.wait_status)) {
        job->plain.job.complete = false;
        mpitime_warn(&job->plain.warnings, "The command was ended by signal %d (%s).",
                     WTERMSIG(loop.wait_status), strsignal(WTERMSIG(loop.wait_status)));
    }

    /* From here on, a process that outlives the command is refused, and reports for itself. */
    if (job->listener >= 0) {
        shutdown(job->listener, SHUT_RD);
        arrivals_receive(&loop.arrivals, job->listener);
    }
    arrivals_finish(&loop.arrivals, wall);
    witness_reap(&loop.witness);
    return end_like(loop.wait_status);
}
