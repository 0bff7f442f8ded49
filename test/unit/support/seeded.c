/* Runs a property on random cases. */
#include "test/unit/support/seeded.h"

#include <sys/wait.h>
#include <unistd.h>

static unsigned short state[3];
static unsigned long first_seed = 1, last_seed;

/* Before the runner clears the environment. */
__attribute__((constructor)) static void take_seeds(void)
{
    char *range = getenv("MPITIME_TEST_SEEDS");
    if (range) {
        first_seed = strtoul(range, &range, 10);
        last_seed = *range ? strtoul(range + 1, NULL, 10) : first_seed;
    }
}

size_t random_below(size_t count)
{
    return (size_t)(erand48(state) * (double)count);
}

void random_order(size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

void for_each_seed(unsigned count, void (*property)(void))
{
    for (unsigned long seed = first_seed; seed <= (last_seed ? last_seed : count); seed++) {
        int status = 0;
        pid_t child = fflush(stdout) == 0 ? fork() : -1;
        if (child == 0) {
            /* What the seeds before this one printed is of no interest. */
            assert_true(ftruncate(STDOUT_FILENO, 0) == 0 && lseek(STDOUT_FILENO, 0, SEEK_SET) == 0);
            state[1] = (unsigned short)seed;
            state[2] = (unsigned short)(seed >> 16);
            random_below(1); /* the first numbers of neighbouring seeds are alike */
            property();
            _exit(EXIT_SUCCESS);
        }
        if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
            fail_at(HERE, "seed %lu fails. To run it alone: MPITIME_TEST_SEEDS=%lu", seed, seed);
        }
    }
}
