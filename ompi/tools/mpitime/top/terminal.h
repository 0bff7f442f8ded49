/* A full-screen view that is drawn again every second, and leaves the terminal as it found it. */
#ifndef MPITIME_COMMAND_TERMINAL_H
#define MPITIME_COMMAND_TERMINAL_H

#include "ompi/tools/mpitime/top/top_view.h"

/* Adds the lines of one frame. `key` is the one that was just pressed, or 0. */
typedef void terminal_painter(struct mpitime_buffer *out, struct screen screen, char key,
                              void *context);

/* Returns an exit status, once the user has pressed q or sent a signal. */
int terminal_show(terminal_painter *paint, void *context);

#endif
