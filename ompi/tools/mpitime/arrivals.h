/* What the supervising command does with the results that it is handed. */
#ifndef MPITIME_COMMAND_ARRIVALS_H
#define MPITIME_COMMAND_ARRIVALS_H

#include "ompi/tools/mpitime/supervise.h"

#include <sys/types.h>

struct arrivals {
    struct supervision *job;
    pid_t child;
    struct arrival *first;
    bool rank_zero_was_here;
    struct mpitime_buffer outputs_before; /* tells whether others have since written our files */
};

void arrivals_start(struct arrivals *arrivals, struct supervision *job);

/* Takes all messages that are waiting. A job that ends in the middle of a script is reported at
 * once; the command's own is held until its wall time is known. */
void arrivals_receive(struct arrivals *arrivals, int listener);

/* Reports what is left, or the wall time alone if there was nothing. */
void arrivals_finish(struct arrivals *arrivals, double wall);

#endif
