/* Asks the kernel which counter it trusts. */
#include "opal/mca/timer/base/base.h"
#include "opal/util/file.h"

#include <stdio.h>

const char *mpitime_timer_system_root = "";

int mpitime_timer_kernel_agrees(const char *expected, struct mpitime_error *why_not)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path,
             "%s/sys/devices/system/clocksource/clocksource0/current_clocksource",
             mpitime_timer_system_root);
    struct mpitime_buffer text = {0};
    int status = mpitime_file_read(path, SIZE_MAX, &text);
    const char *source = mpitime_buffer_string(&text);
    size_t length = strcspn(source, "\n");
    if (status != 0) {
        mpitime_fail(why_not, status, "can't read the kernel's clock source: %s", strerror(status));
    } else if (length != strlen(expected) || strncmp(source, expected, length) != 0) {
        status = mpitime_fail(why_not, ENOTSUP, "the kernel's clock source is %.*s, not %s",
                              (int)length, source, expected);
    }
    mpitime_buffer_free(&text);
    return status;
}
