/* A process's samples, as its journal stores them: a tree of the addresses on its call stacks. */
#ifndef MPITIME_MODULES_FUNCTIONS_BLOCKS_H
#define MPITIME_MODULES_FUNCTIONS_BLOCKS_H

#include "opal/util/base.h"

#define MPITIME_SAMPLES_TAG "samples"

enum {
    MPITIME_MOST_FRAMES = 24576,
    MPITIME_MOST_OBJECTS = 256,
    MPITIME_DEEPEST_STACK = 128,

    /* In place of an object's number. */
    MPITIME_FRAME_REGION = 0xffff, /* a root: `address` is a node of a call tree, or 0 */
    MPITIME_FRAME_CUT = 0xfffe,    /* stands for callers that are not known */
    MPITIME_FRAME_UNKNOWN = 0xfffd /* in no object, or past a limit */
};

/* The `function` of a root. */
enum mpitime_sample_flag {
    MPITIME_SAMPLE_MAIN = 1,  /* of the thread that called MPI_Init */
    MPITIME_SAMPLE_ALONE = 2, /* no other thread of its OpenMP team had work */
    MPITIME_SAMPLE_NONE = 4   /* below it are single addresses that only need names */
};

struct mpitime_frame {
    uint64_t periods;  /* of the samples whose stacks end here */
    uint32_t address;  /* as the object's file has it; of a caller, within the call instruction */
    uint32_t function; /* where that starts, by the unwinding tables; 0 if unknown */
    uint16_t parent;   /* the caller's number, which is lower; 0 for a root */
    uint16_t object;
    uint32_t samples;
};

struct mpitime_samples {
    char sampler[16]; /* empty if there is none */
    uint64_t period_ns;
    uint64_t periods_in_mpi; /* of the thread that called MPI_Init */
    uint64_t is_complete;    /* 1 once the samples are known to account for the CPU time */
    uint32_t frame_count;    /* the first frame is not used */
    uint32_t object_count;
    uint64_t latest_ticks; /* of the last sample of the thread that called MPI_Init */
    uint32_t latest_frame;
    uint32_t stride; /* the periods between a thread's samples once it has slowed down; else 0 */
    uint16_t objects[MPITIME_MOST_OBJECTS]; /* offsets in `texts` */
    char texts[32768]; /* for each object: its id as in source.h, a blank and its path */
    struct mpitime_frame frames[MPITIME_MOST_FRAMES];
};

#endif
