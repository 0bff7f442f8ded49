/* What mpitime adds to a whole job: `job COMMAND` runs it with and without, in turns. The command
 * prints a line for each rank as bench/empty.c does. */
#include "bench/bench.h"

enum {
    ROUNDS = 101
};

struct run {
    double seconds, init, kilobytes;
};

static struct run run(const char *lead, const char *job)
{
    char command[4096];
    snprintf(command, sizeof command, "exec %s %s 2>/dev/null", lead, job);
    double start = bench_now();
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the command is the caller's */
    struct run result = {0};
    for (char line[64]; output && fgets(line, sizeof line, output);) {
        char *rest = NULL;
        double init = strtod(line, &rest);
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
    if (argc != 2) {
        return 2;
    }
    double bare[ROUNDS];
    double seconds[ROUNDS];
    double init[ROUNDS];
    double kilobytes[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        struct run without = run("", argv[1]);
        struct run with = run("mpitime", argv[1]);
        bare[round] = without.seconds;
        seconds[round] = with.seconds - without.seconds;
        init[round] = with.init - without.init;
        kilobytes[round] = with.kilobytes - without.kilobytes;
    }
    char detail[32];
    snprintf(detail, sizeof detail, "of %.0f ms", 1e3 * bench_median(bare, ROUNDS));
    bench_line("added to an empty job, 2 ranks", detail, 1e3 * bench_median(seconds, ROUNDS), 5,
               "ms");
    bench_line("added to its MPI_Init, probes and all", "", 1e3 * bench_median(init, ROUNDS), 3,
               "ms");
    bench_line("added to its largest rank", "", bench_median(kilobytes, ROUNDS) * 1024 / 1e6, 2,
               "MB");
    return 0;
}
