/* Sentences for the user: kept in an error, or printed, even when there is no memory. */
#include "opal/util/base.h"
#include "opal/util/display.h"
#include "opal/util/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned shortages;

int mpitime_fail(struct mpitime_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return code;
}

/* Needs no memory. The line's end takes the place of the terminator. */
static void print_plainly(char *text)
{
    size_t length = 0;
    for (; text[length]; length++) {
        if (text[length] < ' ' || text[length] > '~') {
            text[length] = '?';
        }
    }
    text[length] = '\n';
    mpitime_file_print(text, length + 1);
}

void mpitime_say(const char *format, ...)
{
    char text[2048] = "mpitime: ";
    size_t lead = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + lead, sizeof text - lead, format, arguments);
    va_end(arguments);

    struct mpitime_buffer line = {0};
    mpitime_display_text(&line, text, SIZE_MAX);
    mpitime_buffer_text(&line, "\n");
    if (line.error) {
        print_plainly(text);
    } else {
        mpitime_file_print(line.data, line.length);
    }
    mpitime_buffer_free(&line);
}

void mpitime_shortage_note(void)
{
    __atomic_add_fetch(&shortages, 1, __ATOMIC_RELAXED);
}

unsigned mpitime_shortages(void)
{
    return MPITIME_PEEK(shortages);
}

void *mpitime_allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block) {
        mpitime_shortage_note();
    }
    return block;
}

void mpitime_shortage_tell(void)
{
    static bool told;
    if (mpitime_shortages() > 0 && !__atomic_exchange_n(&told, true, __ATOMIC_RELAXED)) {
        mpitime_say("there was not enough memory, so results or parts of them may be missing");
    }
}
