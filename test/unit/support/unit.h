/* What every test file starts with: cmocka, TEST, and the checks that cmocka lacks. */
#ifndef MPITIME_TEST_UNIT_H
#define MPITIME_TEST_UNIT_H

#include "opal/util/buffer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* Defines a test and enlists it. It runs in a process of its own, in an empty folder that is also
 * its home, with nothing of the caller's environment. It fails if it makes a NaN or divides by
 * zero, since programs may trap those. */
#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void enlist_##name(void)                                   \
    {                                                                                              \
        enlist_test(#name, name);                                                                  \
    }                                                                                              \
    static void name(void)

void enlist_test(const char *name, void (*body)(void));
_Noreturn void skip_test(const char *why);

/* Whether MPITIME_TEST_REFRESH was set for this run. */
extern bool refreshing_expected_files;

/* A check that fails names the line of the test, not that of the helper. */
struct place {
    const char *file;
    int line;
};

#define HERE ((struct place){__FILE__, __LINE__})

_Noreturn void fail_at(struct place place, const char *format, ...) MPITIME_PRINTF(2);

/* For figures that are exact but for rounding. */
#define assert_close(actual, expected) assert_near(actual, expected, 1e-10)
#define assert_near(actual, expected, margin) check_near(HERE, #actual, actual, expected, margin)
void check_near(struct place place, const char *what, double actual, double expected,
                double margin);

#define assert_contains(text, part) check_contains(HERE, text, part)
void check_contains(struct place place, const char *text, const char *part);

/* A list has as many strings as there are parts, and each holds its part. */
#define assert_strings(list, ...) check_strings(HERE, list, (const char *[]){__VA_ARGS__, NULL})
#define assert_no_strings(list) check_strings(HERE, list, (const char *[]){NULL})
void check_strings(struct place place, const struct mpitime_buffer *list, const char *const *parts);

/* Compares with a file in test/unit/expected, or writes it if MPITIME_TEST_REFRESH is set. */
#define assert_expected(name, text) check_against_file(HERE, name, text)
void check_against_file(struct place place, const char *name, const char *text);

/* Makes the folders on the way too. */
void write_file(const char *path, const char *text);

/* These give text that lasts until the next call. */
const char *read_file(const char *path);
const char *repeated(const char *part, size_t count);
const char *numbered(const char *stem, int number);

void set_variable(const char *name, const char *value);

#endif
