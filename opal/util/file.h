/* Reading and writing files from inside a program that must not notice. */
#ifndef MPITIME_UTIL_FILE_H
#define MPITIME_UTIL_FILE_H

#include "opal/util/buffer.h"

#include <limits.h>

/* Writes all of `data`. A closed pipe or the file size limit gives an error, not a signal. */
int mpitime_file_write(int descriptor, const void *data, size_t length);

/* Writes to standard error, unless the program has closed it. */
void mpitime_file_print(const char *data, size_t length);

/* Adds a file's contents to `out`. EFBIG if there are more than `limit` bytes. */
int mpitime_file_read(const char *path, size_t limit, struct mpitime_buffer *out);

/* A file that replaces another all at once: open, write to `descriptor`, close. */
struct mpitime_draft {
    int descriptor;
    char temporary[PATH_MAX];
    char target[PATH_MAX];
};

/* A link is followed. A target that is read-only, or not a regular file, is refused. */
int mpitime_draft_open(struct mpitime_draft *draft, const char *path);

/* Puts the draft in its place, or discards it. */
int mpitime_draft_close(struct mpitime_draft *draft, bool keep);

#endif
