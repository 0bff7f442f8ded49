/* Keeps PAPI's file descriptors, one for each event and thread, out of the program's way. */
#ifndef MPITIME_MCA_COUNTER_PAPI_DESCRIPTORS_H
#define MPITIME_MCA_COUNTER_PAPI_DESCRIPTORS_H

#include "opal/util/file.h"

enum {
    MPITIME_LOW_DESCRIPTORS = 200 /* the numbers that a program or a script may count on */
};

struct mpitime_padding {
    int descriptors[MPITIME_LOW_DESCRIPTORS];
    size_t count;
};

/* Takes up the free low numbers, so that what is opened next gets a high one. EMFILE if that would
 * leave the program less than half of its limit. The caller releases them in any case. */
int mpitime_padding_take(struct mpitime_padding *padding);
void mpitime_padding_release(struct mpitime_padding *padding);

/* False once the program has closed descriptors that were not its own. Their numbers may lead to
 * its files by now, and PAPI would read from those. */
bool mpitime_descriptors_are_intact(void);

#endif
