/* Point-to-point calls, and the program's start and end. */
#include "every_call.h"

int rank, left, right;
int out[64], in[64];
MPI_Request request;

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it can't follow requests through the macros */

/* A receive is posted first, as a ready send needs. */
#define AROUND_THE_RING(send)                                                                      \
    do {                                                                                           \
        MPI_Request receive;                                                                       \
        CALL(0, Irecv, in, 5, MPI_INT, left, 0, WORLD, &receive);                                  \
        CALL(0, Barrier, WORLD);                                                                   \
        send;                                                                                      \
        CALL(0, Wait, &receive, IGNORE);                                                           \
        REQUIRE(in[0] == left);                                                                    \
    } while (0)

#define SEND_MODE(blocking, immediate, persistent)                                                 \
    do {                                                                                           \
        AROUND_THE_RING(CALL(20, blocking, out, 5, MPI_INT, right, 0, WORLD));                     \
        AROUND_THE_RING(STARTED(16, immediate, out, 4, MPI_INT, right, 0, WORLD));                 \
        CALL(0, persistent, out, 3, MPI_INT, right, 0, WORLD, &request);                           \
        for (int turn = 0; turn < 3; turn++) {                                                     \
            AROUND_THE_RING(CALL(12, Start, &request); CALL(0, Wait, &request, IGNORE));           \
        }                                                                                          \
        CALL(0, Request_free, &request);                                                           \
    } while (0)

static void send_modes(void)
{
    static char buffer[1 << 16];
    MPI_Buffer_attach(buffer, sizeof buffer);
    SEND_MODE(Send, Isend, Send_init);
    SEND_MODE(Bsend, Ibsend, Bsend_init);
    SEND_MODE(Ssend, Issend, Ssend_init);
    SEND_MODE(Rsend, Irsend, Rsend_init);
    CALL(0, Buffer_detach, &(void *){NULL}, &(int){0});
}

/* While a large buffered send waits for its receiver, Open MPI restarts it under a new handle. */
static void restarted_early(void)
{
    enum {
        LARGE = 100000,
        TURNS = 3
    };
    static char data[LARGE];
    static char buffer[TURNS * (LARGE + MPI_BSEND_OVERHEAD)];
    MPI_Buffer_attach(buffer, sizeof buffer);
    CALL(0, Bsend_init, data, LARGE, MPI_CHAR, right, 0, WORLD, &request);
    for (int turn = 0; turn < TURNS; turn++) {
        CALL(LARGE, Start, &request);
        CALL(0, Wait, &request, IGNORE);
    }
    CALL(0, Request_free, &request);
    for (int turn = 0; turn < TURNS; turn++) {
        CALL(0, Recv, data, LARGE, MPI_CHAR, left, 0, WORLD, IGNORE);
    }
    CALL(0, Buffer_detach, &(void *){NULL}, &(int){0});
}

static void many_persistent(void)
{
    enum {
        PAIRS = 50
    };
    MPI_Request requests[2 * PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        CALL(0, Recv_init, &in[i], 1, MPI_INT, left, i, WORLD, &requests[i]);
        CALL(0, Send_init, out, 1, MPI_INT, right, i, WORLD, &requests[PAIRS + i]);
    }
    CALL(4 * PAIRS, Startall, 2 * PAIRS, requests);
    CALL(0, Waitall, 2 * PAIRS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * PAIRS; i++) {
        CALL(0, Request_free, &requests[i]);
    }
}

static void probes(void)
{
    int flag = 0;
    MPI_Message message;
    CALL(4, Send, out, 1, MPI_INT, right, 1, WORLD);
    CALL(4, Send, out, 1, MPI_INT, right, 2, WORLD);
    CALL(0, Probe, left, 2, WORLD, IGNORE);
    CALL(0, Iprobe, left, 1, WORLD, &flag, IGNORE);
    CALL(0, Mprobe, left, 1, WORLD, &message, IGNORE);
    CALL(0, Mrecv, in, 1, MPI_INT, &message, IGNORE);
    CALL(0, Improbe, left, 2, WORLD, &flag, &message, IGNORE);
    REQUIRE(flag);
    STARTED(0, Imrecv, in, 1, MPI_INT, &message);
}

static void completions(void)
{
    int flag = 0;
    int index = 0;
    CALL(0, Irecv, in, 1, MPI_INT, left, 77, WORLD, &request);
    CALL(0, Request_get_status, request, &flag, IGNORE);
    CALL(0, Test, &request, &flag, IGNORE);
    CALL(0, Testany, 1, &request, &index, &flag, IGNORE);
    CALL(0, Testall, 1, &request, &flag, MPI_STATUSES_IGNORE);
    CALL(0, Testsome, 1, &request, &flag, &index, MPI_STATUSES_IGNORE);
    CALL(0, Cancel, &request);
    CALL(0, Waitany, 1, &request, &index, IGNORE);
    CALL(0, Waitsome, 1, &request, &flag, &index, MPI_STATUSES_IGNORE);
}

void point_to_point(void)
{
    send_modes();
    restarted_early();
    many_persistent();
    probes();
    completions();

    MPI_Datatype sparse; /* 24 bytes of data, over an extent of 40 */
    MPI_Type_vector(3, 2, 4, MPI_INT, &sparse);
    MPI_Type_commit(&sparse);
    CALL(48, Sendrecv, out, 2, sparse, right, 3, in, 12, MPI_INT, left, 3, WORLD, IGNORE);
    CALL(16, Sendrecv_replace, in, 2, MPI_DOUBLE, right, 4, left, 4, WORLD, IGNORE);
    CALL(0, Send, out, 5, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Type_free(&sparse);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    REQUIRE(size == RANKS);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    for (size_t i = 0; i < COUNT(out); i++) {
        out[i] = rank;
    }
    char name[32];
    snprintf(name, sizeof name, "expected.%d", rank);
    REQUIRE(freopen(name, "w", stdout));
    printf("MPI_Init 0\nMPI_Finalize 0\n");

    point_to_point();
    collectives();
    communicators();
    one_sided();
    files();
    return MPI_Finalize();
}
