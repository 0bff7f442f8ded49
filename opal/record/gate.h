/* The program's ways into our code, at which a timer of instructions stops counting. */
#ifndef MPITIME_RECORD_GATE_H
#define MPITIME_RECORD_GATE_H

#include "opal/mca/timer/base/counting.h"
#include "opal/util/buffer.h"

#define MPITIME_GATE(name, site_instructions)                                                      \
    {                                                                                              \
        .function = (void (*)(void))(name), .call_site = (site_instructions)                       \
    }

/* The first returns whether to do the gate's work; the second is due either way. Under any other
 * timer they do nothing. The session must be open, or it would not be known which timer that is. */
static inline bool mpitime_gate_enter(struct mpitime_gate *gate)
{
    const struct mpitime_timer *timer = MPITIME_PEEK(mpitime_counting_timer);
    return MPITIME_LIKELY(!timer) || timer->meter->hold(gate);
}

static inline void mpitime_gate_leave(struct mpitime_gate *gate)
{
    const struct mpitime_timer *timer = MPITIME_PEEK(mpitime_counting_timer);
    if (MPITIME_UNLIKELY(timer)) {
        timer->meter->release(gate);
    }
}

/* For long work of ours, at whose ends a few instructions don't matter. */
extern struct mpitime_gate mpitime_gate_rough;

/* Between these two, MPI_Init loads our wrappers, which is no part of a region around it. The
 * second needs a hold. */
void mpitime_gate_note_loading(void);
void mpitime_gate_forget_loading(void);

/* Whether this process's counts can be reported, or it has none. Adds a warning for whatever is
 * wrong with them. Needs the recorder's lock. */
bool mpitime_gate_check(struct mpitime_buffer *warnings);

#endif
