/* The forms in which a result is shown. Each adds to a buffer, whose error tells of failure. */
#ifndef MPITIME_REPORT_RENDER_H
#define MPITIME_REPORT_RENDER_H

#include "opal/profile/result.h"

enum {
    MPITIME_COLUMNS = 100 /* of the text */
};

typedef void mpitime_renderer(struct mpitime_buffer *out, const struct mpitime_result *result);

mpitime_renderer mpitime_render_json;
mpitime_renderer mpitime_render_text;
mpitime_renderer mpitime_render_line; /* the job in one line */

mpitime_renderer mpitime_render_warnings; /* by themselves */

/* Parts of the text. */
mpitime_renderer mpitime_render_verdict;    /* one paragraph, not yet broken into lines */
mpitime_renderer mpitime_render_incomplete; /* in its place, as lines */
mpitime_renderer mpitime_render_table;

#endif
