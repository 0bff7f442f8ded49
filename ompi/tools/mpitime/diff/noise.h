/* Tells a change from the spread between runs. */
#ifndef MPITIME_COMMAND_NOISE_H
#define MPITIME_COMMAND_NOISE_H

#include <stddef.h>

/* One value a run. Start one as {0}. */
struct sample {
    size_t count;
    double mean, least, most;
    double squares; /* the sum of squared distances from the mean */
};

void sample_add(struct sample *sample, double value);

/* Remembers the last threshold, which most regions share. Start one with just `chance`. */
struct noise_test {
    double chance; /* that noise alone raises a mean by more than the margin */
    size_t freedom;
    double threshold;
};

/* By how much the means of two samples of one distribution may differ, by Student's test. The
 * spread is pooled, so one side may be a single run. MPITIME_UNMEASURED if both are. */
double noise_margin(struct noise_test *test, const struct sample *first,
                    const struct sample *second);

#endif
