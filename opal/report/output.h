/* Where a result goes: files, a site's archive, and standard error. */
#ifndef MPITIME_REPORT_OUTPUT_H
#define MPITIME_REPORT_OUTPUT_H

#include "opal/report/render.h"

struct mpitime_format {
    const char *extension;
    mpitime_renderer *render;
};

/* Those that the command has besides text and JSON, ending with a null extension; null in a job. */
extern const struct mpitime_format *mpitime_output_more_formats;

/* The path that one item of the `output` parameter stands for in this job. */
int mpitime_output_path(const struct mpitime_job *job, const char *pattern, char path[PATH_MAX],
                        struct mpitime_error *error);

/* Whether that file could be written now. Leaves nothing behind. */
int mpitime_output_check(const struct mpitime_job *job, const char *pattern,
                         struct mpitime_error *error);

/* Writes that file, replacing any that is there all at once. */
int mpitime_output_write(const struct mpitime_result *result, const char *pattern,
                         struct mpitime_error *error);

/* Writes each file of a comma-separated list. Failures are added to `failures`, a list of strings,
 * and the last is returned. */
int mpitime_output_write_all(const struct mpitime_result *result, const char *patterns,
                             struct mpitime_buffer *failures);

/* Writes what the job's `output` and `archive` parameters ask for. */
int mpitime_output_save(const struct mpitime_result *result, struct mpitime_buffer *failures);

/* Prints on standard error as a value of the `report` parameter asks, and then the failures. If
 * there are any, the text is printed in full, so that the figures are not lost. */
void mpitime_output_print(const struct mpitime_result *result, const char *report,
                          const struct mpitime_buffer *failures);

/* Saves and prints, by the job's own parameters. */
void mpitime_output_deliver(const struct mpitime_result *result);

#endif
