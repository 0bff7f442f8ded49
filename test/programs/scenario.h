/* A test program is a list of scenarios, of which its first argument names one. */
#ifndef TEST_SCENARIO_H
#define TEST_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            _Exit(99);                                                                             \
        }                                                                                          \
    } while (0)

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

static inline void run_scenario(const struct scenario *scenarios, size_t count, const char *name)
{
    size_t found = 0;
    while (found < count && strcmp(scenarios[found].name, name ? name : "") != 0) {
        found++;
    }
    REQUIRE(found < count);
    scenarios[found].run();
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Tests compare with what the program measured, never with what it asked for. */
static inline void nap(long milliseconds)
{
    struct timespec length = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&length, NULL);
}

#endif
