/* Sampled loops, without MPI. Each scenario prints how many bodies ran. Their work is a sleep,
 * which under the virtual timer takes just as long as it says, however busy the machine is. */
#include "scenario.h"

#include <math.h>
#include <mpitime.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static int ran;
static long second_ms = 1000; /* a second argument shortens it, for runs in real time */

static void work(long seconds)
{
    __atomic_fetch_add(&ran, 1, __ATOMIC_RELAXED);
    nap(seconds * second_ms);
}

static void visits(void)
{
    int steps = 0;
    for (int visit = 0; visit < 3; visit++) {
        int i = -1;
        MPITIME_SCOPE("visit");
        MPITIME_SAMPLE_LOCAL (i = 0, i < 20, (i++, steps++), 4, -1) {
            work(100);
        }
        REQUIRE(i == 20);
    }
    REQUIRE(steps == 60);
    MPITIME_SAMPLE_DELAY (500) {
        work(500);
    }
}

/* With 100 and 300 in turn, the relative standard error is 0.5 / sqrt(n - 1) for an even n, and a
 * little more for an odd one: it first falls below 0.09 at n = 32. */
static void threshold(void)
{
    MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 100, i++, -1, 0.09, "uneven") {
        work(i % 2 ? 300 : 100);
    }
    MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 100, i++, 50, 0.09, "even") {
        work(100);
    }
}

static void nested(void)
{
    MPITIME_SAMPLE_LOCAL (int i = 0, i < 10, i++, 3, -1) {
        MPITIME_SAMPLE_LOCAL (int j = 0, j < 10, j++, 2, -1) {
            work(j % 2 ? 150 : 50);
        }
    }
}

static void tags(void)
{
    for (int size = 1; size <= 2; size++) {
        char tag[16];
        snprintf(tag, sizeof tag, "size \"%d\"", size);
        MPITIME_SAMPLE_GLOBAL_TAG (int i = 0, i < 10, i++, 1, -1, tag) {
            work(100L * size);
            continue;
        }
    }
}

static void mistakes(void)
{
    for (int visit = 0; visit < 2; visit++) {
        MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 10, i++, 3, -1, "break") {
            work(100);
            if (i == 2) {
                break;
            }
        }
        MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 10, i++, 2 + visit, -1, "settings") {
            MPITIME_SCOPE("inside");
            work(100);
        }
        MPITIME_SAMPLE_DELAY (visit ? -1 : NAN) {
            work(100);
        }
    }
    MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 10, i++, -1, NAN, "no rule") {
        work(100);
    }
}

static void *loop_on_thread(void *unused)
{
    MPITIME_SAMPLE_LOCAL (int i = 0, i < 10, i++, 2, -1) {
        work(0);
    }
    return unused;
}

static void threads(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, loop_on_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    loop_on_thread(NULL);
}

static void forks(void)
{
    pid_t child = -1;
    MPITIME_SAMPLE_LOCAL (int i = 0, i < 10, i++, 2, -1) {
        child = child < 0 ? fork() : child;
        ran++;
    }
    if (child == 0) {
        _exit(ran);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 10);
}

static void until_the_time_is_up(void)
{
    MPITIME_SCOPE("all");
    double end = mpitime_wtime() + 9950;
    MPITIME_SAMPLE_LOCAL ((void)0, mpitime_wtime() < end, (void)0, 2, -1) {
        work(100);
    }
}

static void many_sites(void)
{
    for (int site = 0; site < 5000; site++) {
        char tag[16];
        snprintf(tag, sizeof tag, "%d", site);
        MPITIME_SAMPLE_LOCAL_TAG (int i = 0, i < 2, i++, 1, -1, tag) {
            work(1);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(visits), SCENARIO(threshold),  SCENARIO(nested),
        SCENARIO(tags),   SCENARIO(mistakes),   SCENARIO(threads),
        SCENARIO(forks),  SCENARIO(many_sites), SCENARIO(until_the_time_is_up)};
    second_ms = argc > 2 ? 0 : second_ms;
    run_scenario(scenarios, COUNT(scenarios), argv[1]);
    printf("%d\n", ran);
    return 0;
}
