/* Finds the word that a misspelt one was meant to be. */
#include "opal/util/spelling.h"

#include <string.h>
#include <strings.h>

enum {
    LONGEST = 63 /* letters that are compared */
};

static size_t edit_distance(const char *from, const char *to)
{
    size_t from_length = strnlen(from, LONGEST);
    size_t to_length = strnlen(to, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= to_length; j++) {
        row[j] = j;
    }
    for (size_t i = 1; i <= from_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= to_length; j++) {
            size_t replaced = diagonal + (strncasecmp(&from[i - 1], &to[j - 1], 1) != 0);
            size_t added_or_dropped = MPITIME_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MPITIME_MIN(replaced, added_or_dropped);
        }
    }
    return row[to_length];
}

void mpitime_nearest_consider(struct mpitime_nearest *nearest, const char *typed,
                              const char *candidate)
{
    size_t distance = edit_distance(typed, candidate);
    if (!nearest->word || distance < nearest->distance) {
        *nearest = (struct mpitime_nearest){candidate, distance};
    }
}
