/* What the profiler that is in the process adds to MPI calls: those through MPI_, less the same
 * through PMPI_. It runs on 2 ranks. */
#include "bench/rounds.h"

#include <mpi.h>

enum {
    FEWER_ROUNDS = 51,
    TRIPS = 500,
    TRIP_ROUNDS = 401
};

static int flag, rank;
static double message;
static MPI_Request unanswered;

CASE(wrapped_test, REPEATS, MPI_Test(&unanswered, &flag, MPI_STATUS_IGNORE))
CASE(bare_test, REPEATS, PMPI_Test(&unanswered, &flag, MPI_STATUS_IGNORE))
CASE(wrapped_reduce, REPEATS,
     MPI_Allreduce(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
CASE(bare_reduce, REPEATS,
     PMPI_Allreduce(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))

/* It is not among the common calls of calls.table. */
CASE(wrapped_scan, REPEATS, MPI_Scan(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
CASE(bare_scan, REPEATS, PMPI_Scan(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))

#define EXCHANGE(prefix)                                                                           \
    MPI_Request request;                                                                           \
    prefix##Irecv(&flag, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);                              \
    prefix##Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);                                         \
    prefix##Wait(&request, MPI_STATUS_IGNORE)

CASE(wrapped_exchange, REPEATS, EXCHANGE(MPI_))
CASE(bare_exchange, REPEATS, EXCHANGE(PMPI_))

#define TRIP(prefix)                                                                               \
    if (rank == 0) {                                                                               \
        prefix##Send(&message, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);                               \
    }                                                                                              \
    prefix##Recv(&message, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);            \
    if (rank == 1) {                                                                               \
        prefix##Send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);                               \
    }

CASE(wrapped_trips, TRIPS, TRIP(MPI_))
CASE(bare_trips, TRIPS, TRIP(PMPI_))

static double one_way(void (*trips)(void))
{
    return time_of(trips) * REPEATS / (2 * TRIPS);
}

int main(int argc, char **argv)
{
    bench_wake_caliper();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD, &unanswered);
        printf("test %f\n", measure_rounds(FEWER_ROUNDS, wrapped_test, bare_test).ratio);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
        MPI_Wait(&unanswered, MPI_STATUS_IGNORE);
        printf("exchange %f\n",
               measure_rounds(FEWER_ROUNDS, wrapped_exchange, bare_exchange).ratio / 3);
        printf("reduce %f\n", measure_rounds(FEWER_ROUNDS, wrapped_reduce, bare_reduce).ratio);
        printf("scan %f\n", measure_rounds(FEWER_ROUNDS, wrapped_scan, bare_scan).ratio);
    }
    double bare[TRIP_ROUNDS];
    double added[TRIP_ROUNDS];
    for (int round = 0; round < TRIP_ROUNDS; round++) {
        bare[round] = one_way(bare_trips);
        added[round] = one_way(wrapped_trips) - bare[round];
    }
    if (rank == 0) {
        printf("latency %f\n", bench_median(bare, TRIP_ROUNDS));
        printf("ping_pong %f\n", bench_median(added, TRIP_ROUNDS));
    }
    return MPI_Finalize();
}
