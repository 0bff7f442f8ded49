/* Waits for the other ranks, and says what for. */
#include "ompi/collect/collect.h"
#include "opal/util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_S = 10,
    FIRST_LOOKS = 8
};

/* After this long, a late rank has more use for the core than we have for a quick return. */
static const double spinning_seconds = 0.001;
static const struct timespec nap = {0, 50000};

/* Ranks that wait can't agree on who speaks. Those of one node race for a name, which the winner
 * holds until its wait is over. Returns its descriptor, or -1. */
static int claim_the_word(void)
{
    const char *job = getenv("PMIX_NAMESPACE");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "mpitime-waiting-%u-%.64s-%d",
             (unsigned)getuid(), job ? job : "", job ? 0 : (int)getppid());
    int holder = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (holder >= 0 && bind(holder, (struct sockaddr *)&address, sizeof address) != 0) {
        close(holder);
        return -1;
    }
    return holder;
}

int mpitime_collect_wait(MPI_Comm comm, const char *place)
{
    return mpitime_collect_wait_unless(comm, place, NULL);
}

int mpitime_collect_wait_unless(MPI_Comm comm, const char *place, bool (*hopeless)(int most))
{
    if (hopeless && hopeless(FIRST_LOOKS)) {
        return ECANCELED;
    }
    int rank = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Comm_rank(comm, &rank);
    int result = PMPI_Ibarrier(comm, &request);

    /* Higher ranks hold back longer, so that many nodes don't all speak at once. */
    double patience = PATIENCE_S + (double)rank;
    uint64_t start = mpitime_clock_now();
    bool tried_to_speak = false;
    int holder = -1;
    int status = 0;
    for (int done = 0; result == MPI_SUCCESS;) {
        result = PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (done) {
            break;
        }
        double waited = mpitime_clock_seconds(start, mpitime_clock_now());
        if (waited > spinning_seconds && hopeless && hopeless(1)) {
            status = ECANCELED; /* the barrier can't be cancelled, and MPI_Finalize drops it */
            break;
        }
        if (waited > spinning_seconds) {
            nanosleep(&nap, NULL);
        }
        if (waited > patience && !tried_to_speak) {
            tried_to_speak = true;
            holder = claim_the_word();
            if (holder >= 0) {
                mpitime_say("rank %d has waited %d s in %s for the other ranks to join the report. "
                            "Either one is still at work, or one runs without mpitime and never "
                            "will.",
                            rank, (int)waited, place);
            }
        }
    }
    if (holder >= 0) {
        close(holder);
    }
    return result == MPI_SUCCESS ? status : EIO;
}
