/* The ways in which the generated program ends. Once a rank has failed, the launcher may kill the
 * others at any moment, so they print nothing more and have no status of their own. */
#include "generated.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int failures[] = {1, 2, 3, 42, 75, 126, 127, 130, 255};

/* True on one rank. */
static bool is_chosen(void)
{
    return draw(12) % size_of(MPI_COMM_WORLD) == rank_in(MPI_COMM_WORLD);
}

/* Returns on one rank. The others wait, in MPI or outside it, until they are killed. */
static void leave_one_running(void)
{
    bool in_mpi = draw(2);
    if (is_chosen()) {
        return;
    }
    if (in_mpi) {
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (;;) {
        pause();
    }
}

/* MPICH's error codes hold a serial number, and not every MPI gives their class after its end. */
static void finalize(void)
{
    fold(MPI_Finalize() != MPI_SUCCESS);
}

static void succeed(void)
{
    finalize();
    say("finalized");
}

/* Returns the status of this rank: that of a failure on one rank, or 0 on all. */
static int finalize_with_any_status(void)
{
    int status = draw(3) ? PICK(failures) : 0;
    bool chosen = is_chosen();
    finalize();
    if (chosen) {
        say("finalized");
    }
    return chosen ? status : 0;
}

static void return_status(void)
{
    exit_status = finalize_with_any_status();
}

static void exit_after_finalize(void)
{
    int status = finalize_with_any_status();
    (draw(2) ? exit : _exit)(status);
}

static void exec_after_finalize(void)
{
    char command[32];
    snprintf(command, sizeof command, "exit %d", finalize_with_any_status());
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
}

static void fail_in_turn(void)
{
    bool first = is_chosen();
    MPI_Finalize();
    usleep(first ? 0 : 150000);
    exit_status = first ? 3 : 5;
}

static void abort_job(void)
{
    static const int codes[] = {0, 1, 7, 255, 256, -1};
    int code = PICK(codes);
    leave_one_running();
    MPI_Abort(MPI_COMM_WORLD, code);
}

static void exit_without_finalize(void)
{
    int status = draw(3) ? PICK(failures) : 0;
    leave_one_running();
    (draw(2) ? exit : _exit)(status);
}

static void fatal_signal(void)
{
    static const int signals[] = {SIGKILL, SIGTERM, SIGSEGV, SIGABRT, SIGINT, SIGFPE};
    int number = PICK(signals);
    leave_one_running();
    signal(number, SIG_DFL); /* the MPI's own handler prints addresses */
    raise(number);
}

static void finalize_at_exit(void)
{
    atexit(succeed);
}

static void finalize_and_exit(int number)
{
    (void)number;
    succeed();
    _exit(0);
}

static void finalize_in_signal_handler(void)
{
    int number = draw(2) ? SIGTERM : SIGUSR1;
    sigaction(number, &(struct sigaction){.sa_handler = finalize_and_exit}, NULL);
    raise(number);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): these requests are left on purpose */
static void leftover_barrier(void)
{
    MPI_Request request;
    if (is_chosen()) {
        MPI_Ibarrier(MPI_COMM_WORLD, &request);
    }
    succeed();
}

static void leftover_receive(void)
{
    static char room[1 << 16];
    MPI_Request request;
    MPI_Irecv(room, sizeof room, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Finalize();
    for (size_t i = 0; i < sizeof room; i++) {
        fold(room[i]);
    }
    say("finalized");
}

static void leftover_send(void)
{
    static const int word = 7;
    MPI_Request request;
    int to = draw(12) % size_of(MPI_COMM_WORLD);
    MPI_Isend(&word, 1, MPI_INT, to, draw(3), MPI_COMM_WORLD, &request);
    succeed();
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static jmp_buf before_error;

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is MPI's */
static void jump_back(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(before_error, 1);
}

static void jump_out_of_handler(void)
{
    int level = 0;
    MPI_Errhandler handler;
    MPI_Query_thread(&level);
    MPI_Comm_create_errhandler(jump_back, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    /* With threads, MPICH holds its lock while the handler runs. */
    if (level != MPI_THREAD_MULTIPLE) {
        if (!setjmp(before_error)) {
            MPI_Send(&level, 1, MPI_INT, 999, 0, MPI_COMM_WORLD);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    succeed();
}

static void run_child(void)
{
    int status = 0;
    int way = draw(3);
    pid_t child = fork();
    if (child == 0) {
        if (way == 0) {
            execl("/bin/sh", "sh", "-c", "exit 4", (char *)NULL);
        }
        (way == 1 ? exit : _exit)(6);
    }
    waitpid(child, &status, 0);
    fold(status);
}

static void fork_children(void)
{
    run_child();
    MPI_Finalize();
    run_child();
    say("finalized");
}

static void clear_environment(void)
{
    clearenv();
    succeed();
}

/* MPI's own descriptors can be closed only after MPI_Finalize. */
static void close_descriptors(void)
{
    close(draw(2) ? STDIN_FILENO : STDERR_FILENO);
    succeed();
    for (int descriptor = 0; descriptor < 1100; descriptor++) {
        close(descriptor);
    }
}

static void lower_limit(void)
{
    static const struct {
        int resource;
        rlim_t most;
    } limits[] = {{RLIMIT_NOFILE, 64},
                  {RLIMIT_FSIZE, 0},
                  {RLIMIT_STACK, 1 << 18},
                  {RLIMIT_NPROC, 0},
                  {RLIMIT_AS, 2047L << 20}};
    int chosen = draw(COUNT(limits));
    setrlimit(limits[chosen].resource, &(struct rlimit){limits[chosen].most, limits[chosen].most});
    void *volatile block = malloc(1100L << 20);
    fold(block != NULL);
    free(block);
    succeed();
}

const struct action endings[] = {
    NAMED(succeed),
    NAMED(return_status),
    NAMED(exit_after_finalize),
    NAMED(exec_after_finalize),
    NAMED(fail_in_turn),
    NAMED(abort_job),
    NAMED(exit_without_finalize),
    NAMED(fatal_signal),
    NAMED(finalize_at_exit),
    NAMED(finalize_in_signal_handler),
    NAMED(leftover_barrier),
    NAMED(leftover_receive),
    NAMED(leftover_send),
    NAMED(jump_out_of_handler),
    NAMED(fork_children),
    NAMED(clear_environment),
    NAMED(close_descriptors),
    NAMED(lower_limit),
};
const int ending_count = COUNT(endings);
