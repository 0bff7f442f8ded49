/* What a profiler adds to a whole job: `job BARE PROFILED` runs the two commands in turns. Each
 * prints a line for each rank as bench/empty.c does. */
#include "bench/bench.h"

#include <string.h>

enum {
    ROUNDS = 101,
    QUICK_ROUNDS = 15
};

struct run {
    double seconds, init, kilobytes;
};

/* A job's end waits for the kernel's timers. If it started where the last one ended, its time would
 * be rounded to their ticks of up to 10 ms, and always the same way. */
static void vary_the_start(void)
{
    static long nanoseconds;
    nanoseconds = (nanoseconds + 6180340) % 10000000; /* the golden ratio spreads them evenly */
    nanosleep(&(struct timespec){0, nanoseconds}, NULL);
}

static struct run run(const char *job)
{
    vary_the_start();
    char command[4096];
    snprintf(command, sizeof command, "exec %s 2>/dev/null", job);
    double start = bench_now();
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the command is the caller's */
    struct run result = {0};
    for (char line[BUFSIZ]; output && fgets(line, sizeof line, output);) {
        if (strncmp(line, "rank: ", strlen("rank: ")) != 0) { /* a profiler's report */
            continue;
        }
        char *rest = NULL;
        double init = strtod(line + strlen("rank: "), &rest);
        double kilobytes = strtod(rest, NULL);
        result.init = init > result.init ? init : result.init;
        result.kilobytes = kilobytes > result.kilobytes ? kilobytes : result.kilobytes;
    }
    if (!output || pclose(output) != 0 || result.kilobytes <= 0) {
        fprintf(stderr, "bench: %s failed\n", command);
        exit(1);
    }
    result.seconds = bench_now() - start;
    return result;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        return 2;
    }
    double bare[ROUNDS];
    double seconds[ROUNDS];
    double init[ROUNDS];
    double kilobytes[ROUNDS];
    size_t rounds = bench_is_quick() ? QUICK_ROUNDS : ROUNDS;
    for (size_t round = 0; round < rounds; round++) {
        struct run without = run(argv[1]);
        struct run with = run(argv[2]);
        bare[round] = without.seconds;
        seconds[round] = with.seconds - without.seconds;
        init[round] = with.init - without.init;
        kilobytes[round] = with.kilobytes - without.kilobytes;
    }
    printf("bare_job %f\n", 1e3 * bench_median(bare, rounds));
    printf("job %f\n", 1e3 * bench_median(seconds, rounds));
    printf("init %f\n", 1e3 * bench_median(init, rounds));
    printf("memory %f\n", bench_median(kilobytes, rounds) * 1024 / 1e6);
    return 0;
}
