/* A process that only collects signals. */
#include "ompi/tools/mpitime/run/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STOPPED_MS = 500,
    PATIENCE_NS = 20000000 /* a sender may signal the command first, and the others one by one */
};

/* `pkill mpitime` is meant for the command, and must not look like a signal to the whole job. */
static void change_name(void)
{
    prctl(PR_SET_NAME, "signal witness");
    memset(program_invocation_name, '-', strlen(program_invocation_name));
}

static _Noreturn void answer(int socket)
{
    change_name();
    for (int number = 0; read(socket, &number, sizeof number) == sizeof number;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool got = sigtimedwait(&wanted, NULL, &(struct timespec){0, PATIENCE_NS}) == number;
        send(socket, &got, sizeof got, MSG_NOSIGNAL);
    }
    _exit(0);
}

void witness_start(struct witness *witness)
{
    int ends[2];
    *witness = (struct witness){0, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return;
    }
    *witness = (struct witness){fork(), ends[0]};
    if (witness->process == 0) {
        close(ends[0]);
        answer(ends[1]);
    }
    close(ends[1]);
}

bool witness_got(const struct witness *witness, int number)
{
    bool got = false;
    if (send(witness->socket, &number, sizeof number, MSG_NOSIGNAL) != sizeof number) {
        return false;
    }
    /* It may have been stopped with the group, and we continued alone. */
    bool prompt = poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, STOPPED_MS) > 0;
    if (!prompt && witness->process > 0) {
        kill(witness->process, SIGCONT);
    }
    return read(witness->socket, &got, sizeof got) == sizeof got && got &&
           (prompt || number != SIGCONT);
}

void witness_stop(const struct witness *witness)
{
    if (witness->process > 0) {
        kill(witness->process, SIGKILL);
    }
}

void witness_reap(const struct witness *witness)
{
    if (witness->process > 0) {
        waitpid(witness->process, NULL, 0);
    }
}
