/* Text that someone else chose, such as a region's name, made safe to show. */
#ifndef MPITIME_UTIL_DISPLAY_H
#define MPITIME_UTIL_DISPLAY_H

#include "opal/util/buffer.h"

/* Adds `text` for a terminal, in at most `columns` (5 or more), and returns the columns used.
 * Control characters and bytes that are not UTF-8 become \xNN. A long text loses its middle, since
 * long names tend to differ at their ends. */
size_t mpitime_display_text(struct mpitime_buffer *out, const char *text, size_t columns);

/* The columns that all of `text` would take. */
size_t mpitime_display_width(const char *text);

/* Adds `text` as lines of at most `columns`. The first starts with `lead`, the others with as many
 * blanks. */
void mpitime_display_paragraph(struct mpitime_buffer *out, const char *lead, const char *text,
                               size_t columns);

/* Adds a JSON string. A byte that is not UTF-8 becomes the four characters \xNN, so that names
 * which differ stay different. */
void mpitime_display_json(struct mpitime_buffer *out, const char *text);

#endif
