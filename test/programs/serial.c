/* An annotated program without MPI. */
#include "scenario.h"

#include <fcntl.h>
#include <mpitime.h>
#include <unistd.h>

__attribute__((constructor)) static void before_main(void)
{
    if (getenv("ANNOTATE_EARLY")) {
        MPITIME_SCOPE("before main");
    }
}

static void plain(void)
{
    for (int i = 0; i < 3; i++) {
        MPITIME_SCOPE("outer");
        MPITIME_BEGIN("inner");
        MPITIME_END("inner");
    }
}

static void turn_on(void)
{
    REQUIRE(mpitime_set("enable", "1") == 0 && mpitime_set("timer", "gettimeofday") == 0);
    plain();
}

/* Prints the least and the most that the region can have taken, by the reference clock. */
static void one_second(void)
{
    for (long milliseconds = 0; milliseconds <= 1000; milliseconds += 1000) {
        double before = now();
        MPITIME_BEGIN("second");
        double start = now();
        nap(milliseconds);
        double end = now();
        MPITIME_END("second");
        double after = now();
        if (milliseconds > 0) {
            printf("{\"least\": %.9f, \"most\": %.9f}\n", end - start, after - before);
        }
    }
}

/* The file gets descriptor 2. */
static void close_stderr(void)
{
    plain();
    fclose(stderr);
    if (open("results", O_WRONLY | O_CREAT, 0600) != STDERR_FILENO) {
        exit(98);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(plain), SCENARIO(turn_on),
                                                SCENARIO(one_second), SCENARIO(close_stderr)};
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
