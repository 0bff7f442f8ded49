/* More scenarios of virtual_ranks: all that could make a rank wait for a note in vain, or pair it
 * with the wrong message. */
#include "virtual_ranks.h"

#include <pthread.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only the plainest use of requests */

/* If an earlier note had been left over or lost, this would end at another time. */
static void still_in_step(MPI_Comm comm)
{
    int value = 0;
    start_over();
    work(rank == 0 ? 3 : 0);
    if (rank == 0) {
        MPI_Send(&value, 1, MPI_INT, 1, 0, comm);
        MPI_Ssend(&value, 1, MPI_INT, 1, 0, comm);
    } else if (rank == 1) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        REQUIRE(units() == 3);
        work(2);
        MPI_Recv(&value, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    }
    REQUIRE(units() == (rank == 2 ? 0 : 5));
}

static void persistent(void)
{
    MPI_Request requests[2];
    int in = 0;
    MPI_Send_init(&rank, 1, MPI_INT, (rank + 1) % RANKS, 0, WORLD, &requests[0]);
    MPI_Recv_init(&in, 1, MPI_INT, (rank + 2) % RANKS, 0, WORLD, &requests[1]);
    start_over();
    work(rank == 0 ? 5 : 0);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* they are not started */
    for (int round = 1; round <= 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        REQUIRE(in == (rank + 2) % RANKS && units() == (rank <= round ? 5 : 0));
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void take_by_probes(void)
{
    int value = 0;
    int flag = 0;
    MPI_Status status;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Probe(0, MPI_ANY_TAG, WORLD, &status);
    REQUIRE(units() == 1 && status.MPI_TAG == 0);
    MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    REQUIRE(units() == 1 && value == 1);

    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    REQUIRE(units() == 2 && value == 2);

    while (MPI_Improbe(0, 0, WORLD, &flag, &message, MPI_STATUS_IGNORE), !flag) {
    }
    MPI_Imrecv(&value, 1, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(units() == 3 && value == 3);

    MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
    while (MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE), !flag) {
        nap(1);
    }
    REQUIRE(units() == 4 && value == 4);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* More requests than the layer has room for on its stack. */
static void many_requests(void)
{
    enum {
        MANY = 300
    };
    MPI_Request requests[MANY];
    int values[MANY] = {0};
    int indices[MANY];
    start_over();
    for (int i = 0; i < MANY && rank < 2; i++) {
        work(rank == 0 && i == MANY - 1);
        values[i] = rank == 0 ? i : -1;
        rank == 0 ? MPI_Isend(&values[i], 1, MPI_INT, 1, i, WORLD, &requests[i])
                  : MPI_Irecv(&values[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
    }
    for (int done = 0; rank < 2 && done != MPI_UNDEFINED;) {
        MPI_Testsome(MANY, requests, &done, indices, MPI_STATUSES_IGNORE);
    }
    REQUIRE(rank == 2 || (units() == 1 && values[MANY - 1] == MANY - 1));
}

void odd_requests(void)
{
    static const int values[] = {0, 1, 2, 3, 4};
    MPI_Request request = MPI_REQUEST_NULL;
    persistent();
    start_over();
    for (int value = 1; rank == 0 && value <= 4; value++) {
        work(1);
        MPI_Isend(&values[value], 1, MPI_INT, 1, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    if (rank == 1) {
        MPI_Status status;
        int cancelled = 0;
        take_by_probes();
        MPI_Irecv(large, 1, MPI_INT, 0, 0, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        REQUIRE(cancelled);
    }
    MPI_Sendrecv(&rank, 1, MPI_INT, rank, 0, large, 1, MPI_INT, rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(large, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD,
                         MPI_STATUS_IGNORE);
    many_requests();
    still_in_step(WORLD);
}

void odd_communicators(void)
{
    MPI_Comm side = MPI_COMM_NULL;
    MPI_Comm between = MPI_COMM_NULL;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    int value = 0;

    /* Ranks 2 and 0, in that order, and rank 1. */
    MPI_Comm_split(WORLD, rank % 2, -rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 1 ? 2 : 1, 0, &between);
    start_over();
    work((int[]){1, 2, 3}[rank]);
    MPI_Bcast(&value, 1, MPI_INT, 0, side);
    REQUIRE(units() == ((int[]){3, 2, 3})[rank]);
    work(rank == 0 ? 2 : 0);
    MPI_Bcast(&value, 1, MPI_INT, (int[]){MPI_ROOT, 1, MPI_PROC_NULL}[rank], between);
    REQUIRE(units() == ((int[]){5, 5, 3})[rank]);
    MPI_Barrier(between);
    REQUIRE(units() == 5);

    /* The same ranks and tag on two communicators, of which one is freed while in use. */
    MPI_Comm_dup(WORLD, &copy);
    start_over();
    if (rank == 0) {
        MPI_Isend(&rank, 1, MPI_INT, 1, 0, WORLD, &request);
        work(4);
        MPI_Send(&rank, 1, MPI_INT, 1, 0, copy);
    } else if (rank == 1) {
        MPI_Irecv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, copy, &request);
    }
    MPI_Comm_free(&copy);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(units() == (rank == 2 ? 0 : 4));
    if (rank == 1) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Comm_idup(WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    still_in_step(copy);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&between);
    MPI_Comm_free(&side);
}

void failures(void)
{
    int values[2] = {0};
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Send(values, 1, MPI_INT, RANKS, 0, WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Send(values, 1, MPI_INT, 1, 0, MPI_COMM_NULL) != MPI_SUCCESS);
    if (rank == 0) {
        REQUIRE(MPI_Send(values, -1, MPI_INT, 1, 0, WORLD) != MPI_SUCCESS);
        REQUIRE(MPI_Bcast(values, 1, MPI_INT, RANKS, WORLD) != MPI_SUCCESS);
        MPI_Send(values, 2, MPI_INT, 1, 0, WORLD);
        MPI_Send(values, 2, MPI_INT, 1, 0, WORLD);
    } else if (rank == 1) {
        MPI_Request request = MPI_REQUEST_NULL;
        REQUIRE(MPI_Recv(values, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, MPI_STATUS_IGNORE) !=
                MPI_SUCCESS);
        REQUIRE(MPI_Recv(values, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
        MPI_Irecv(values, 1, MPI_INT, 0, 0, WORLD, &request);
        REQUIRE(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    }
    still_in_step(WORLD);
}

/* Rank 0 goes past mpitime. */
void unseen(void)
{
    for (int i = 0; i < 200; i++) {
        int sum = 0;
        (rank == 0 ? PMPI_Allreduce : MPI_Allreduce)(&i, &sum, 1, MPI_INT, MPI_SUM, WORLD);
        REQUIRE(sum == RANKS * i);
    }
}

static void *go_round(void *tag)
{
    for (int i = 0; i < 25; i++) {
        int got = -1;
        MPI_Sendrecv(&i, 1, MPI_INT, (rank + 1) % RANKS, *(int *)tag, &got, 1, MPI_INT,
                     (rank + 2) % RANKS, *(int *)tag, WORLD, MPI_STATUS_IGNORE);
        REQUIRE(got == i);
    }
    return NULL;
}

void threads(void)
{
    pthread_t others[2];
    int tags[] = {1, 2};
    for (size_t i = 0; i < COUNT(others); i++) {
        REQUIRE(pthread_create(&others[i], NULL, go_round, &tags[i]) == 0);
    }
    go_round(&(int){0});
    for (size_t i = 0; i < COUNT(others); i++) {
        pthread_join(others[i], NULL);
    }
    still_in_step(WORLD);
}

/* 2 receives from any source, 15 one-sided calls and 9 of I/O. */
void unpredictable(void)
{
    int sum = 0;
    int value = 0;
    start_over();
    work(rank);
    for (int i = 0; rank == 0 && i < 2; i++, sum += value) {
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    }
    if (rank > 0) {
        MPI_Send(&rank, 1, MPI_INT, 0, rank, WORLD);
    }
    REQUIRE(rank > 0 || (sum == 3 && units() == 2));

    MPI_Win window = MPI_WIN_NULL;
    int *shown = NULL;
    /* MPICH 4.0 misplaces windows of a few bytes. */
    MPI_Win_allocate(64, sizeof *shown, MPI_INFO_NULL, WORLD, &shown, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % RANKS, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    REQUIRE(*shown == (rank + 2) % RANKS);
    MPI_Win_free(&window);

    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank, &"abc"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    still_in_step(WORLD);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
