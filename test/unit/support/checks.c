/* The checks that cmocka lacks, and the files and texts that tests are made of. */
#include "opal/util/file.h"
#include "test/unit/support/unit.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef UNIT_FOLDER
#define UNIT_FOLDER "test/unit"
#endif

void fail_at(struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    dprintf(STDERR_FILENO, "%s:%d: ", place.file, place.line);
    vdprintf(STDERR_FILENO, format, arguments);
    dprintf(STDERR_FILENO, "\n");
    va_end(arguments);
    fail();
    abort();
}

void check_near(struct place place, const char *what, double actual, double expected, double margin)
{
    if (!(fabs(actual - expected) <= margin)) {
        fail_at(place, "%s is %.15g, not within %g of %.15g", what, actual, margin, expected);
    }
}

void check_contains(struct place place, const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_at(place, "\"%s\" is missing from:\n%s", part, text);
    }
}

void check_strings(struct place place, const struct mpitime_buffer *list, const char *const *parts)
{
    MPITIME_EACH_STRING (text, list) {
        if (!*parts) {
            fail_at(place, "not expected: %s", text);
        }
        check_contains(place, text, *parts++);
    }
    if (*parts) {
        fail_at(place, "the list ends without \"%s\"", *parts);
    }
}

void check_against_file(struct place place, const char *name, const char *text)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/expected/%s", UNIT_FOLDER, name);
    if (refreshing_expected_files) {
        write_file(path, text);
    }
    if (strcmp(read_file(path), text) != 0) {
        fail_at(place, "this differs from %s, which MPITIME_TEST_REFRESH=1 would replace:\n%s",
                path, text);
    }
}

void write_file(const char *path, const char *text)
{
    char folder[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        fail_at(HERE, "can't write %s: %s", path, strerror(errno));
    }
}

const char *read_file(const char *path)
{
    static struct mpitime_buffer text;
    text.length = 0;
    int status = mpitime_file_read(path, SIZE_MAX, &text);
    if (status != 0) {
        fail_at(HERE, "can't read %s: %s", path, strerror(status));
    }
    return mpitime_buffer_string(&text);
}

const char *repeated(const char *part, size_t count)
{
    static struct mpitime_buffer text;
    text.length = 0;
    for (size_t i = 0; i < count; i++) {
        mpitime_buffer_text(&text, part);
    }
    return mpitime_buffer_string(&text);
}

const char *numbered(const char *stem, int number)
{
    static _Thread_local char text[128];
    (void)snprintf(text, sizeof text, "%s%d", stem, number);
    return text;
}

void set_variable(const char *name, const char *value)
{
    assert_int_equal(setenv(name, value, true), 0);
}
