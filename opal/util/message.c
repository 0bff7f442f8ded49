/* Sentences for the user: kept in an error, or printed. */
#include "opal/util/base.h"
#include "opal/util/display.h"
#include "opal/util/file.h"

#include <stdarg.h>
#include <stdio.h>

int mpitime_fail(struct mpitime_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return code;
}

void mpitime_say(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct mpitime_buffer line = {0};
    mpitime_buffer_text(&line, "mpitime: ");
    mpitime_display_text(&line, text, SIZE_MAX);
    mpitime_buffer_text(&line, "\n");
    mpitime_file_print(line.data, line.length);
    mpitime_buffer_free(&line);
}
