/* The cost of a call, as a multiple of the floor: two bare reads of the counter. Each round times a
 * case and the floor back to back, and the median of the rounds' ratios is given, so that a noisy
 * machine slows both alike. */
#ifndef MPITIME_BENCH_ROUNDS_H
#define MPITIME_BENCH_ROUNDS_H

#include "bench/bench.h"
#include "opal/mca/timer/base/inline.h"

enum {
    REPEATS = 8000,
    ROUNDS = 301
};

/* Keeps the compiler from merging or dropping the turns of a loop. */
#define OPAQUE() __asm__ volatile("" ::: "memory")

#define CASE(name, turns, body)                                                                    \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        for (int i = 0; i < (turns); i++) {                                                        \
            body;                                                                                  \
            OPAQUE();                                                                              \
        }                                                                                          \
    }

CASE(floor_reads, REPEATS, mpitime_timer_read_inline(); mpitime_timer_read_inline())

struct cost {
    double nanoseconds, ratio;
};

static inline double time_of(void (*loop)(void))
{
    double start = bench_now();
    if (loop) {
        loop();
    }
    return (bench_now() - start) * 1e9 / REPEATS;
}

/* The cost of `loop`, less that of `without`, which may be null; in at most ROUNDS rounds. */
static inline struct cost measure_rounds(size_t rounds, void (*loop)(void), void (*without)(void))
{
    double times[ROUNDS];
    double ratios[ROUNDS];
    for (size_t round = 0; round < rounds; round++) {
        times[round] = time_of(loop) - time_of(without);
        ratios[round] = times[round] / time_of(floor_reads);
    }
    return (struct cost){bench_median(times, rounds), bench_median(ratios, rounds)};
}

static inline struct cost measure(void (*loop)(void))
{
    return measure_rounds(ROUNDS, loop, NULL);
}

#endif
