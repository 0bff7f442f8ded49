/* Stands in for cmocka in a cross build. Each test has a process, so a failure just exits. */
#ifndef MPITIME_TEST_CROSS_CMOCKA_H
#define MPITIME_TEST_CROSS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
};

static inline void cross_require(int holds, const char *claim, const char *file, int line)
{
    if (!holds) {
        dprintf(STDERR_FILENO, "%s:%d: not true: %s\n", file, line, claim);
        _exit(1);
    }
}

static inline int cross_is_within(uintmax_t value, uintmax_t least, uintmax_t most)
{
    return value >= least && value <= most;
}

static inline int cross_run(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *state = NULL;
        tests[i].test_func(&state);
    }
    return 0;
}

#define assert_true(claim) cross_require(!!(claim), #claim, __FILE__, __LINE__)
#define assert_false(claim) assert_true(!(claim))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(left, right) assert_true((uintmax_t)(left) == (uintmax_t)(right))
#define assert_string_equal(left, right) assert_true(strcmp(left, right) == 0)
#define assert_in_range(value, least, most) assert_true(cross_is_within(value, least, most))
#define fail() assert_true(0)
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    cross_run(tests, sizeof(tests) / sizeof((tests)[0]))

#endif
