/* What a rank keeps, while the program runs, to tell waiting from transfer at the end.
 *
 * That takes the times at which both sides came to a message or a collective. The log of those is
 * bounded: when it is full, it keeps only what touches a window. Windows recur at fixed dates, so
 * all ranks keep the same messages without a word to each other. docs/waiting.md has the method.
 */
#ifndef MPITIME_MPI_WAITING_LOG_H
#define MPITIME_MPI_WAITING_LOG_H

#include "ompi/pmpi/observer.h"
#include "opal/modules/functions/module.h"
#include "opal/modules/sites/blocks.h"
#include "opal/modules/waiting/section.h"

enum {
    MPITIME_MOST_ARRIVALS = 8192,
    MPITIME_MOST_CHANNELS = 8192,

    /* A class is a call site, and whether the call has a large message. */
    MPITIME_CALL_CLASSES = 2 * MPITIME_MOST_SITES
};

/* A message has a sender and a receiver. A collective has a root, and all others. */
enum mpitime_side {
    MPITIME_SIDE_FIRST,
    MPITIME_SIDE_SECOND,
    MPITIME_SIDE_NONE
};

enum mpitime_arrival_flag {
    MPITIME_ARRIVAL_NEEDS_FIRST = 1,
    MPITIME_ARRIVAL_NEEDS_SECOND = 2,
    MPITIME_ARRIVAL_MUST_WAIT = 4, /* it can't end before those have come */
    MPITIME_ARRIVAL_TIMED = 8,
    MPITIME_ARRIVAL_MAIN = 16,     /* of the thread that called MPI_Init */
    MPITIME_ARRIVAL_POLLS = 32,    /* its call stands for the polls that failed before */
    MPITIME_ARRIVAL_TOGETHER = 64, /* all ranks of the job end it at nearly the same moment */
    MPITIME_ARRIVAL_FINAL = 128    /* MPI_Finalize */
};

/* One operation, and the call that completed it. Those of one call follow each other. */
struct mpitime_arrival {
    uint64_t instance;  /* the same on all ranks that take part */
    int64_t start, end; /* of the call, as dates in nanoseconds */

    /* Seconds. */
    float since;   /* from the end of the channel's previous operation, to `start` */
    float posted;  /* from its own beginning, to `start` */
    float work;    /* outside MPI, from that previous operation to its own beginning */
    float overlap; /* outside MPI, from there to `start` */
    float busy;    /* in MPI, from `start` to `end` */

    uint16_t channel; /* its number plus one, or 0 */
    uint16_t class;
    struct mpitime_picked picked; /* of the function samples since the previous operation */
    uint8_t side, flags;
};

/* Messages from one rank to another with like tags, or the collectives of some ranks. */
struct mpitime_channel {
    uint64_t key; /* the same on all its ranks */
    uint64_t own_key;
    uint32_t count; /* of operations */
    uint32_t members;
    uint64_t used, work; /* when the latest ended, in ticks; and the ticks outside MPI until then */
};

/* Ticks in the calls of one class. */
struct mpitime_class_ticks {
    uint64_t calls, all;
    uint64_t matched, polled; /* to be split by the log */
    uint64_t wait, not_split; /* of calls that have no partner in it */
};

/* A window is the `length` nanoseconds around each multiple of `period`. Both are powers of two. */
struct mpitime_windows {
    int64_t period, length;
};

struct mpitime_log {
    struct mpitime_windows windows;
    double rate; /* of ticks */
    size_t count, channel_count, class_count;
    struct mpitime_arrival *arrivals;
    struct mpitime_channel *channels;
    struct mpitime_class_ticks *classes;
};

/* Whether a time overlaps a window that has lost `margin` at each end. */
static inline bool mpitime_windows_touch(struct mpitime_windows windows, int64_t from, int64_t to,
                                         int64_t margin)
{
    int64_t half = windows.length / 2 - margin;
    return ((to + half) & -windows.period) + half >= from;
}

/* Of a call without a known partner: how much of it is waiting, and how much can't be told. */
static inline void mpitime_judge_alone(double seconds, bool is_large, double *wait,
                                       double *not_split)
{
    const double short_call = 10e-6;
    const double small_transfer = 50e-6; /* at most, so a call of ten times that is waiting */
    bool waits = !is_large && seconds > 10 * small_transfer;
    *wait = waits ? seconds - small_transfer : 0;
    *not_split = waits || seconds < short_call ? 0 : seconds;
}

extern const struct mpitime_observer mpitime_waiting_observer;

/* MPI is up; and the program has called MPI_Finalize. */
void mpitime_log_start(void);
void mpitime_log_stop(void);

/* A copy of this rank's log, for mpitime_log_free(). */
int mpitime_log_copy(struct mpitime_log *log);
void mpitime_log_thin(struct mpitime_log *log);
void mpitime_log_free(struct mpitime_log *log);

#endif
