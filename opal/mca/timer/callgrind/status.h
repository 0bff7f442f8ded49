/* Asks callgrind how many instructions the calling thread has run.
 *
 * No client request returns that. The monitor command `status internal` prints it, for each thread,
 * into valgrind's log, and from there it is read back.
 */
#ifndef MPITIME_MCA_TIMER_CALLGRIND_STATUS_H
#define MPITIME_MCA_TIMER_CALLGRIND_STATUS_H

#include "opal/util/base.h"

struct mpitime_callgrind_status {
    bool instrumenting; /* if not, the rest is 0 */
    uint64_t dumps;     /* each of which has set the counts back to 0 */
    uint64_t instructions;
};

/* Needs valgrind. Fails, with a reason that lasts, if the tool is another or the log is not one
 * that can be trusted. Any thread may call it, and a forked child. It keeps errno, and is no
 * cancellation point. */
int mpitime_callgrind_status(struct mpitime_callgrind_status *status, const char **why_not);

#endif
