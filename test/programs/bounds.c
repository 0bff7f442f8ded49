/* Does as much of one thing as its second argument says, to come up to a limit or pass it. */
#include "scenario.h"

#include <mpitime.h>
#include <pthread.h>
#ifndef WITHOUT_MPI
#include <mpi.h>
#endif

enum {
    MOST_THREADS = 1100,
    STACK = 64 * 1024
};

static int amount;

/* The text lasts until the next call. */
static const char *numbered(int number)
{
    static char name[32];
    (void)snprintf(name, sizeof name, "r%d", number);
    return name;
}

static void visit(const char *name)
{
    mpitime_begin(name);
    mpitime_end(name);
}

static void name_bytes(void)
{
    char *name = calloc((size_t)amount + 1, 1);
    REQUIRE(name);
    visit(memset(name, 'n', (size_t)amount));
    free(name);
}

static void levels(void)
{
    for (int i = 0; i < 2 * amount; i++) {
        (i < amount ? mpitime_begin : mpitime_end)("r");
    }
}

static void paths(void)
{
    for (int i = 0; i < amount; i++) {
        visit(numbered(i));
    }
}

static void calls(void)
{
    for (int i = 0; i < amount; i++) {
        visit("call");
    }
}

static pthread_barrier_t all_in;

static void *meet(void *unused)
{
    MPITIME_SCOPE("meet");
    pthread_barrier_wait(&all_in);
    return unused;
}

/* All at one time, the main one among them. */
static void threads(void)
{
    static pthread_t others[MOST_THREADS];
    pthread_attr_t attributes;
    REQUIRE(amount <= MOST_THREADS);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    pthread_barrier_init(&all_in, NULL, (unsigned)amount);
    for (int i = 1; i < amount; i++) {
        REQUIRE(pthread_create(&others[i], &attributes, meet, NULL) == 0);
    }
    meet(NULL);
    for (int i = 1; i < amount; i++) {
        pthread_join(others[i], NULL);
    }
}

/* Prints how many bodies ran. A site needs one of its two. */
static void sites(void)
{
    int ran = 0;
    for (int site = 0; site < amount; site++) {
        MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 2, i++, 1, -1, numbered(site)) {
            ran++;
        }
    }
    printf("%d\n", ran);
}

static void mistakes(void)
{
    MPITIME_END("never begun");
    MPITIME_BEGIN("never ended");
    paths();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(name_bytes), SCENARIO(levels), SCENARIO(paths),   SCENARIO(calls),
        SCENARIO(threads),    SCENARIO(sites),  SCENARIO(mistakes)};
    REQUIRE(argc > 2);
    amount = (int)strtol(argv[2], NULL, 10);
#ifndef WITHOUT_MPI
    MPI_Init(&argc, &argv);
#endif
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
#ifndef WITHOUT_MPI
    MPI_Finalize();
#endif
    return argc > 3 ? (int)strtol(argv[3], NULL, 10) : 0;
}
