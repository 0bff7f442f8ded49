/* What a region costs in GPTL or in Caliper, each at its fastest. They are loaded by name, so this
 * builds without them. `peer_regions LIBRARY NAME` measures; without NAME, the status says
 * whether the library is there. */
#include "bench/rounds.h"

#include <dlfcn.h>
#include <string.h>

enum {
    GPTL_CYCLE_COUNTER = 2,
    FEWER_ROUNDS = 51
};

static int (*start_handle)(const char *, int *), (*stop_handle)(const char *, int *);
static void (*begin)(const char *), (*end)(const char *);
static char made_name[32];
static int handle;

CASE(by_handle, REPEATS, start_handle("region", &handle); stop_handle("region", &handle))
CASE(by_literal, REPEATS, begin("region"); end("region"))
CASE(by_made_name, REPEATS, begin(made_name); end(made_name))

static void *library;

static void *function(const char *name)
{
    void *found = dlsym(library, name);
    if (!found) {
        fprintf(stderr, "bench: %s\n", dlerror());
        exit(1);
    }
    return found;
}

static void show(void (*literal)(void))
{
    printf("region %f\n", measure_rounds(FEWER_ROUNDS, literal, NULL).ratio);
    printf("made_name %f\n", measure_rounds(FEWER_ROUNDS, by_made_name, NULL).ratio);
}

static int measure_gptl(void)
{
    int (*set_timer)(int) = function("GPTLsetutr");
    int (*initialize)(void) = function("GPTLinitialize");
    int (*count)(const char *, int, int *) = function("GPTLget_count");
    start_handle = function("GPTLstart_handle");
    stop_handle = function("GPTLstop_handle");
    begin = function("GPTLstart");
    end = function("GPTLstop");
    set_timer(GPTL_CYCLE_COUNTER); /* where there is none, it keeps its default */
    initialize();
    show(by_handle);
    int calls = 0;
    count(made_name, 0, &calls);
    return calls != FEWER_ROUNDS * REPEATS;
}

/* CALI_CONFIG turns it on. */
static int measure_caliper(void)
{
    begin = function("cali_begin_region");
    end = function("cali_end_region");
    show(by_literal);
    return 0;
}

int main(int argc, char **argv)
{
    library = argc > 1 ? dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL) : NULL;
    if (!library || argc == 2) {
        _Exit(!library); /* a profiler's destructor may expect MPI */
    }
    snprintf(made_name, sizeof made_name, "multigrid level %d", 0);
    return strcmp(argv[2], "GPTL") == 0 ? measure_gptl() : measure_caliper();
}
