/* What the observer and the log share while the program runs. All is under the observers' lock. */
#ifndef MPITIME_MPI_WAITING_LOGGING_H
#define MPITIME_MPI_WAITING_LOGGING_H

#include "ompi/modules/waiting/log.h"

enum {
    MPITIME_RECENT_CHANNEL_BITS = 9
};

/* What is noted of an operation as it begins. Times are ticks. */
struct mpitime_post {
    uint64_t channel; /* its number plus one; 0 if it has none yet */
    uint64_t number;
    uint64_t since, posted;
    uint64_t work_since, work_posted; /* the ticks outside MPI until then */
};

/* What the log needs of a call's context. */
struct mpitime_logged_call {
    const struct mpitime_operation *operations;
    size_t slot;
    const struct mpitime_thread_tree *thread;
    uint64_t start, end, work;
    uint16_t class;
    bool is_timed;
};

#pragma GCC visibility push(hidden)

extern struct mpitime_logging {
    struct mpitime_log log;
    struct mpitime_table channel_index;
    int rank;
    uint64_t started;                 /* ticks */
    uint64_t window_end, next_window; /* ticks: the latest that has begun, and the one after */
    uint64_t anchor_ticks;
    int64_t anchor_date;
    uint64_t ready, work_ready; /* of the latest MPI_Pready, which any thread may call */
    struct {
        const struct mpitime_thread_tree *thread;
        uint64_t start, busy;
        uint16_t class;
    } polls; /* that have failed since the thread last completed anything */
    uint16_t recent_channels[1 << MPITIME_RECENT_CHANNEL_BITS]; /* numbers plus one */
    struct mpitime_class_ticks classes[MPITIME_CALL_CLASSES];
} mpitime_logging;

static struct mpitime_logging *const own = &mpitime_logging;

/* Sets the anchor to now, and finds the windows around it. */
void mpitime_log_read_date(void);

void mpitime_log_call(const struct mpitime_logged_call *context);
void mpitime_log_finalize(const struct mpitime_post *post);

#pragma GCC visibility pop

static inline uint64_t mix(uint64_t one, uint64_t other)
{
    return mpitime_hash_mix(mpitime_hash_mix(mpitime_hash_mix(1, one), other), 0);
}

MPITIME_HOT bool is_counted(const struct mpitime_operation *operation)
{
    return operation->kind == MPITIME_OPERATION_EPOCH ? operation->peer <= MPITIME_EPOCH_START
                                                      : operation->kind != MPITIME_OPERATION_PROBE;
}

MPITIME_HOT bool is_followed(const struct mpitime_operation *operation)
{
    return operation->comm && operation->kind != MPITIME_OPERATION_PUT &&
           operation->kind != MPITIME_OPERATION_GET;
}

MPITIME_HOT bool has_ended(const struct mpitime_operation *operation)
{
    return operation->state == MPITIME_OPERATION_DONE || operation->state == MPITIME_OPERATION_LOST;
}

#endif
