/* Gets between a program and its threads: for `--locks`, and to put OpenMP's workers in their
 * place. */
#ifndef MPITIME_THREADS_THREADS_H
#define MPITIME_THREADS_THREADS_H

#include "opal/util/buffer.h"

/* Once the recorder runs, with its lock: starts timing locks, if the parameters say so. */
void mpitime_threads_start(struct mpitime_buffer *warnings);

/* Before that, when the environment says that it will. */
void mpitime_threads_expect_locks(void);

/* Rebinds the objects that have been loaded since the last time. It takes the loader's lock, so it
 * does nothing on another thread than the main one, for which the loader may be waiting. */
void mpitime_threads_catch_up(void);

#endif
