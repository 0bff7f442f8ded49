/* What an annotation and a wrapped MPI call cost, as multiples of the floor: two bare reads of the
 * counter. Each round times a case and the floor back to back, and the median of the rounds' ratios
 * is given, so that a noisy machine slows both alike. */
#include "bench/bench.h"
#include "opal/mca/timer/base/inline.h"

#include <mpi.h>
#include <mpitime.h>
#include <pthread.h>
#include <string.h>

enum {
    REPEATS = 8000,
    ROUNDS = 301,
    SIBLINGS = 8
};

/* Keeps the compiler from merging or dropping the turns of a loop. */
#define OPAQUE() __asm__ volatile("" ::: "memory")

#define CASE(name, turns, body)                                                                    \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        for (int i = 0; i < (turns); i++) {                                                        \
            body;                                                                                  \
            OPAQUE();                                                                              \
        }                                                                                          \
    }

#define REGION(name)                                                                               \
    MPITIME_BEGIN(name);                                                                           \
    MPITIME_END(name)

/* In fortran.f90. */
void fortran_literal(int turns);
void fortran_padded(int turns);

static char made_names[SIBLINGS][32];
static struct timespec moment;
static int flag;
static double message;
static MPI_Request no_request;

CASE(floor_reads, REPEATS, mpitime_timer_read_inline(); mpitime_timer_read_inline())
CASE(clock_reads, REPEATS, clock_gettime(CLOCK_MONOTONIC, &moment);
     clock_gettime(CLOCK_MONOTONIC, &moment))
CASE(wtime_reads, REPEATS, MPI_Wtime(); MPI_Wtime())
CASE(region, REPEATS, REGION("region"))
CASE(scope, REPEATS, MPITIME_SCOPE("scope"))
CASE(siblings, REPEATS / SIBLINGS, REGION("a"); REGION("b"); REGION("c"); REGION("d"); REGION("e");
     REGION("f"); REGION("g"); REGION("h"))
CASE(made_name, REPEATS, mpitime_begin(made_names[0]); mpitime_end(made_names[0]))
CASE(made_siblings, REPEATS, mpitime_begin(made_names[i % SIBLINGS]);
     mpitime_end(made_names[i % SIBLINGS]))
CASE(fortran_region, 1, fortran_literal(REPEATS))
CASE(fortran_siblings, 1, fortran_padded(REPEATS))
CASE(wrapped_test, REPEATS, MPI_Test(&no_request, &flag, MPI_STATUS_IGNORE))
CASE(bare_test, REPEATS, PMPI_Test(&no_request, &flag, MPI_STATUS_IGNORE))
CASE(wrapped_reduce, REPEATS,
     MPI_Allreduce(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
CASE(bare_reduce, REPEATS,
     PMPI_Allreduce(MPI_IN_PLACE, &message, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))

/* Few enough that no event is dropped, which would be cheaper. */
enum {
    TRACED_ROUNDS = 101
};

static size_t rounds = ROUNDS;

struct cost {
    double nanoseconds, ratio;
};

static double time_of(void (*loop)(void))
{
    double start = bench_now();
    if (loop) {
        loop();
    }
    return (bench_now() - start) * 1e9 / REPEATS;
}

/* The cost of `loop`, less that of `without`, which may be null. */
static struct cost measure(void (*loop)(void), void (*without)(void))
{
    double times[ROUNDS];
    double ratios[ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        times[round] = time_of(loop) - time_of(without);
        ratios[round] = times[round] / time_of(floor_reads);
    }
    return (struct cost){bench_median(times, rounds), bench_median(ratios, rounds)};
}

static void show(const char *name, struct cost cost, double target)
{
    char detail[32];
    snprintf(detail, sizeof detail, "%.1f ns", cost.nanoseconds);
    bench_line(name, detail, cost.ratio, target, "x floor");
}

static void *measure_siblings(void *cost)
{
    *(struct cost *)cost = measure(siblings, NULL);
    return NULL;
}

static struct cost slower_of_two_threads(void)
{
    pthread_t other;
    struct cost costs[2];
    pthread_create(&other, NULL, measure_siblings, &costs[0]);
    measure_siblings(&costs[1]);
    pthread_join(other, NULL);
    return costs[costs[1].ratio > costs[0].ratio];
}

/* A benchmark of calls that were not recorded would flatter us. */
static int check_recorded(const char *name, uint64_t expected)
{
    uint64_t calls = 0;
    mpitime_query(name, NULL, &calls);
    if (calls != expected) {
        fprintf(stderr, "bench: %s has %llu calls, not %llu\n", name, (unsigned long long)calls,
                (unsigned long long)expected);
    }
    return calls != expected;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "off") == 0) {
        show("region, when off", measure(region, NULL), 0.1);
        return check_recorded("region", 0);
    }
    if (argc > 1 && strcmp(argv[1], "traced") == 0) {
        rounds = TRACED_ROUNDS;
        show("region, with --trace", measure(region, NULL), 1.6);
        return check_recorded("region", (uint64_t)REPEATS * TRACED_ROUNDS);
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &flag);
    no_request = MPI_REQUEST_NULL;
    for (int i = 0; i < SIBLINGS; i++) {
        snprintf(made_names[i], sizeof made_names[i], "multigrid level %d", i);
    }
    show("floor: two bare counter reads", measure(floor_reads, NULL), 0);
    show("two clock_gettime", measure(clock_reads, NULL), 0);
    show("two MPI_Wtime", measure(wtime_reads, NULL), 0);
    show("region, begin and end", measure(region, NULL), 1.2);
    show("region, as a scope", measure(scope, NULL), 1.2);
    show("region, cycling through 8 siblings", measure(siblings, NULL), 1.3);
    show("the same on 2 threads, the slower", slower_of_two_threads(), 1.3);
    show("region with a run-time name", measure(made_name, NULL), 2.0);
    show("the same, cycling through 8 names", measure(made_siblings, NULL), 2.0);
    show("region in Fortran", measure(fortran_region, NULL), 2.0);
    show("the same, 8 names padded to 64 bytes", measure(fortran_siblings, NULL), 2.0);
    show("added to MPI_Test", measure(wrapped_test, bare_test), 1.4);
    show("added to MPI_Allreduce, with its bytes", measure(wrapped_reduce, bare_reduce), 1.4);

    uint64_t turns = (uint64_t)REPEATS * ROUNDS;
    int wrong = check_recorded("region", turns) + check_recorded("h", 3 * turns / SIBLINGS) +
                check_recorded(made_names[1], turns / SIBLINGS) +
                check_recorded("fortran region", turns) +
                check_recorded("fortran level 7", turns / SIBLINGS) +
                check_recorded("MPI_Test", turns) + check_recorded("MPI_Allreduce", turns);
    MPI_Finalize();
    return wrong;
}
