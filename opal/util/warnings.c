/* A short list of warnings for the report. */
#include "opal/util/warnings.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_WARNINGS = 24
};

static void add(struct mpitime_buffer *warnings, const char *text)
{
    size_t count = 0;
    MPITIME_EACH_STRING (warning, warnings) {
        if (strcmp(warning, text) == 0) {
            return;
        }
        count++;
    }
    if (count <= MOST_WARNINGS) {
        mpitime_strings_add(warnings, count < MOST_WARNINGS ? text : "More warnings are left out.");
    }
}

void mpitime_warn(struct mpitime_buffer *warnings, const char *format, ...)
{
    char text[1536];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add(warnings, text);
}

void mpitime_warnings_merge(struct mpitime_buffer *into, const struct mpitime_buffer *from)
{
    MPITIME_EACH_STRING (warning, from) {
        add(into, warning);
    }
}

void mpitime_warn_of_shortage(struct mpitime_buffer *warnings)
{
    if (mpitime_shortages() > 0) {
        add(warnings, "There was not enough memory, so parts of this result may be missing.");
    }
}
