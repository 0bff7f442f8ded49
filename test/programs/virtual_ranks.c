/* Virtual time across three ranks. Each scenario checks its own clock against what MPI's rules say
 * that a full run would show, and the data that it gets. */
#include "virtual_ranks.h"

#include <poll.h>
#include <stdbool.h>

int rank;
char large[LARGE];
static double origin;

void work(int units)
{
    MPITIME_SAMPLE_DELAY ((double)units *UNIT) {
        nap(units); /* on a rank whose timer is real */
    }
}

void start_over(void)
{
    MPI_Barrier(WORLD);
    origin = MPI_Wtime();
}

int units(void)
{
    return (int)((MPI_Wtime() - origin) / UNIT + 0.5);
}

/* Ranks 0, 1 and 2 come at 2, 1 and 4, and are to leave at the given times. */
#define LEAVES_AT(first, second, third, call)                                                      \
    do {                                                                                           \
        start_over();                                                                              \
        work((int[]){2, 1, 4}[rank]);                                                              \
        call;                                                                                      \
        REQUIRE(units() == ((int[]){first, second, third})[rank]);                                 \
    } while (0)

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Ibarrier */
static void collectives(void)
{
    int out[RANKS] = {1, 1, 1};
    int in[RANKS] = {0};
    const int ones[RANKS] = {1, 1, 1};
    const int places[RANKS] = {0, 1, 2};
    MPI_Request request = MPI_REQUEST_NULL;
    LEAVES_AT(4, 4, 4, MPI_Barrier(WORLD));
    LEAVES_AT(4, 4, 4, MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    REQUIRE(in[0] == RANKS);
    LEAVES_AT(2, 1, 4, MPI_Allreduce(out, in, 0, MPI_INT, MPI_SUM, WORLD));
    LEAVES_AT(2, 2, 4, MPI_Bcast(in, 1, MPI_INT, 0, WORLD));
    LEAVES_AT(2, 2, 4, MPI_Scatterv(out, ones, places, MPI_INT, in, 1, MPI_INT, 0, WORLD));
    LEAVES_AT(4, 1, 4, MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 0, WORLD));
    LEAVES_AT(2, 4, 4, MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, 1, WORLD));
    LEAVES_AT(2, 2, 4, MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD));
    LEAVES_AT(4, 4, 4, MPI_Allgatherv(out, 1, MPI_INT, in, ones, places, MPI_INT, WORLD));

    const int pair[RANKS] = {rank == 1, rank == 0, 0};
    LEAVES_AT(2, 2, 4, MPI_Alltoallv(out, pair, places, MPI_INT, in, pair, places, MPI_INT, WORLD));
    LEAVES_AT(5, 4, 7,
              (MPI_Ibarrier(WORLD, &request), work(3), MPI_Wait(&request, MPI_STATUS_IGNORE)));
    LEAVES_AT(4, 4, 5,
              (MPI_Ibarrier(WORLD, &request), work(1), MPI_Wait(&request, MPI_STATUS_IGNORE)));

    MPI_Comm line = MPI_COMM_NULL;
    LEAVES_AT(4, 4, 4, MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line));
    LEAVES_AT(2, 4, 4, MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, line));
    MPI_Comm_free(&line);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static unsigned draw(unsigned choices)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33) % choices;
}

enum manner {
    STANDARD,
    SYNCHRONOUS,
    TOO_LARGE,
    MANNERS
};

static void send_somehow(enum manner manner, bool blocking, int to, int tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int size = manner == TOO_LARGE ? LARGE : 1;
    large[0] = (char)tag;
    if (blocking) {
        (manner == SYNCHRONOUS ? MPI_Ssend : MPI_Send)(large, size, MPI_CHAR, to, tag, WORLD);
    } else {
        (manner == SYNCHRONOUS ? MPI_Issend : MPI_Isend)(large, size, MPI_CHAR, to, tag, WORLD,
                                                         &request);
        work(2);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
}

static void receive_somehow(bool blocking, int from, int tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (blocking) {
        MPI_Recv(large, LARGE, MPI_CHAR, from, tag, WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(large, LARGE, MPI_CHAR, from, tag, WORLD, &request);
        work(2);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    REQUIRE(large[0] == (char)tag);
}

static int later(int one, int other)
{
    return one > other ? one : other;
}

/* All ranks draw the same messages, and work out everybody's clock with pencil and paper. */
static void messages(void)
{
    int clocks[RANKS] = {0};
    start_over();
    for (int step = 0; step < 200; step++) {
        int from = (int)draw(RANKS);
        int to = (from + 1 + (int)draw(RANKS - 1)) % RANKS;
        int tag = (int)draw(3);
        enum manner manner = draw(MANNERS);
        bool blocking_send = draw(2);
        bool blocking_receive = draw(2);
        int sent = clocks[from] + (int)draw(5);
        int posted = clocks[to] + (int)draw(5);
        if (rank == from) {
            work(sent - clocks[from]);
            send_somehow(manner, blocking_send, to, tag);
        } else if (rank == to) {
            work(posted - clocks[to]);
            receive_somehow(blocking_receive, from, tag);
        }
        clocks[from] = later(sent + (blocking_send ? 0 : 2), manner == STANDARD ? 0 : posted);
        clocks[to] = later(posted + (blocking_receive ? 0 : 2), sent);
        REQUIRE(units() == clocks[rank]);
    }
}

/* Unlike a sleep, this takes real time. */
static void really_wait(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

/* Rank 0 comes first in real time and last in virtual time, so it has no wait to report. */
static void real_wait(void)
{
    start_over();
    work(rank == 0);
    really_wait(rank == 0 ? 0 : 1000);
    double before = MPI_Wtime();
    MPI_Barrier(WORLD);
    REQUIRE(rank != 0 || MPI_Wtime() - before < 0.5);
}

/* Were its sleeps only charged, rank 0 would poll its way through hours. */
static void patient_polls(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    start_over();
    really_wait(rank == 0 ? 0 : 300);
    MPI_Ibarrier(WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;) {
        nap(50);
    }
    REQUIRE(MPI_Wtime() - origin < 30);
}

/* The slow rank changes. 6 steps take 300 s each, of which a rank works 200 on average. */
static void imbalance(void)
{
    for (int step = 0; step < 6; step++) {
        MPITIME_BEGIN("work");
        MPITIME_SAMPLE_LOCAL (int i = 0, i < 1 + (step + rank) % RANKS, i++, 2, -1) {
            nap(100000);
        }
        MPITIME_END("work");
        MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, WORLD);
    }
    work(rank == 1);
}

/* Each rank takes 2 samples a step, of 100, 200 or 300 s. Together they have 6 after one. */
static void pooling(void)
{
    for (int step = 0; step < 5; step++) {
        MPITIME_SAMPLE_GLOBAL (int i = 0, i < 2, i++, 6, -1) {
            nap(100000L * (rank + 1));
        }
        MPI_Barrier(WORLD);
    }
}

static void mpi_in_body(void)
{
    int sum = 0;
    MPITIME_SAMPLE_LOCAL (int i = 0, i < 10, i++, 1 + rank, -1) {
        int ranks = 0;
        MPI_Allreduce(&(int){1}, &ranks, 1, MPI_INT, MPI_SUM, WORLD);
        sum += ranks;
    }
    REQUIRE(sum == 10 * RANKS);
}

static void dies(void)
{
    MPITIME_BEGIN("work");
    work(1);
    MPITIME_END("work");
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Abort(WORLD, 3);
    }
    MPI_Barrier(WORLD);
}

/* It takes for granted neither the timer nor that mpitime is on. */
static void any_timer(void)
{
    int got = -1;
    work(1);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % RANKS, 0, &got, 1, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &got, 1, MPI_INT, MPI_SUM, WORLD);
    REQUIRE(got == 0 + 1 + 2);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(collectives),   SCENARIO(messages),     SCENARIO(real_wait),
        SCENARIO(imbalance),     SCENARIO(pooling),      SCENARIO(mpi_in_body),
        SCENARIO(any_timer),     SCENARIO(odd_requests), SCENARIO(odd_communicators),
        SCENARIO(failures),      SCENARIO(unseen),       SCENARIO(threads),
        SCENARIO(unpredictable), SCENARIO(dies),         SCENARIO(patient_polls)};
    int size = 0;
    int provided = 0;
    int level = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    REQUIRE(size == RANKS && provided >= level);
    for (int i = 1; i < argc; i++) {
        run_scenario(scenarios, COUNT(scenarios), argv[i]);
    }
    MPI_Finalize();
    return 0;
}
