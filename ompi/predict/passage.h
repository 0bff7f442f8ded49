/* A passage: one MPI call's way through the virtual layer.
 *
 * The call ends, in virtual time, at the latest entry of those that it had to wait for, plus what
 * it really took once the last of its partners had really come. The real wait before that is
 * dropped, since it says nothing of a full run.
 */
#ifndef MPITIME_PREDICT_PASSAGE_H
#define MPITIME_PREDICT_PASSAGE_H

#include "ompi/pmpi/wrapper.h"
#include "ompi/predict/operation.h"
#include "opal/profile/prediction.h"

struct mpitime_passage {
    bool active; /* or else the call is just passed on */
    bool drives; /* this thread's calls move the clock */
    bool was_computing;
    bool shields; /* calls within this one are MPI's own */
    enum {
        MPITIME_POLL_NONE,
        MPITIME_POLL_FAILED,
        MPITIME_POLL_IDLE /* it had nothing to wait for */
    } poll;
    bool found; /* it is a test or a probe that succeeded */
    struct mpitime_stamp entry;
    int64_t real_start, real_end; /* of MPI's part */
    bool returned;
    struct mpitime_outcome outcome;
    struct mpitime_operation operations[2];
    int count;
    MPI_Status status; /* if the program wants none */
};

/* For mpitime_passage_bind(), besides a rank. */
enum {
    MPITIME_EVERY_RANK = INT32_MIN,
    MPITIME_LOWER_RANKS
};

#pragma GCC visibility push(hidden)

void mpitime_passage_enter(struct mpitime_passage *passage);
void mpitime_passage_leave(struct mpitime_passage *passage);

/* Before the call: what it does. */
void mpitime_passage_add(struct mpitime_passage *passage, enum mpitime_operation_kind kind,
                         MPI_Comm comm, int peer, int tag, enum mpitime_bond bond);
void mpitime_passage_count(struct mpitime_passage *passage, enum mpitime_unpredicted cause);

/* Around the call. The second returns whether it took effect, and has operations. */
void mpitime_passage_begin(struct mpitime_passage *passage, bool persistent);
bool mpitime_passage_end(struct mpitime_passage *passage, int result);

/* After it, when its arguments are known to be good: whom its first operation waits for. */
void mpitime_passage_bind(struct mpitime_passage *passage, int partner, enum mpitime_bond bond);
void mpitime_passage_bind_blocks(struct mpitime_passage *passage, const int *counts,
                                 MPI_Datatype type, const MPI_Datatype *types);
void mpitime_passage_bind_if_large(struct mpitime_passage *passage, int partner, uint64_t bytes);

/* Tells a new communicator from others of the same ranks. */
void mpitime_passage_name(const struct mpitime_passage *passage, MPI_Comm made);

/* The call found nothing, so it has done nothing. */
void mpitime_passage_fail_poll(struct mpitime_passage *passage);

/* Last, one of these. */
void mpitime_passage_complete(struct mpitime_passage *passage, const MPI_Status *status);
void mpitime_passage_defer(struct mpitime_passage *passage, MPI_Request request);

#pragma GCC visibility pop

/* Declares `passage`. It is left by a cleanup, as a timed call is. */
#define MPITIME_PASSAGE()                                                                          \
    __attribute__((cleanup(mpitime_passage_leave))) struct mpitime_passage passage;                \
    mpitime_passage_enter(&passage)

#define MPITIME_BARE(name) ((__typeof__(PMPI_##name) *)mpitime_bare_calls[MPITIME_CALL_##name])

#endif
