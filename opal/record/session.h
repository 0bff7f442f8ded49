/* This process's part in a job: whether it is on, the moments that divide its life, and its share
 * of a result. */
#ifndef MPITIME_RECORD_SESSION_H
#define MPITIME_RECORD_SESSION_H

#include "opal/profile/result.h"

enum mpitime_state {
    MPITIME_STATE_UNDECIDED,
    MPITIME_STATE_OFF,
    MPITIME_STATE_RECORDING,
    MPITIME_STATE_FAILED /* on, but can't time: it joins every report, empty */
};

/* The first call reads the parameters, and starts the recorder if they turn us on. */
enum mpitime_state mpitime_session_open(void);

/* Opens the session for an annotation, which earns the process a report. Returns whether the
 * recorder runs. */
bool mpitime_session_annotate(void);

/* Adds a warning to this process's reports. */
void mpitime_session_warn(const char *format, ...) MPITIME_PRINTF(1);

/* On the thread that called them: MPI_Init has returned, and MPI_Finalize is being entered. */
void mpitime_session_mark_init(void);
void mpitime_session_mark_finalize(void);

/* Fills `result` with this process's profile and warnings, and `own` with its times. If it fails,
 * or the recorder is not running, they say that nothing was measured. */
void mpitime_session_measure(int rank, struct mpitime_result *result, struct mpitime_rank *own);

/* Fills in the job's facts. See mpitime_describe_job() for `owns_step`. */
void mpitime_session_describe(struct mpitime_result *result, bool owns_step);

/* What the entry library calls, which it looks up by this name and may use only if the version is
 * its own. */
#define MPITIME_DOOR_SYMBOL "mpitime_door"

struct mpitime_door {
    char version[32];

    /* Takes note of when the process was first seen, by mpitime_clock_date(). */
    void (*arrive)(uint64_t date);

    /* The command started this process, and nobody else will report on it. */
    void (*adopt)(void);

    /* The process is entering MPI_Init, so any report is MPI's to make. Returns whether we are on.
     */
    bool (*join_mpi)(void);

    /* We can't work with this MPI. */
    void (*stop)(void);
};

extern const struct mpitime_door mpitime_door;

#endif
