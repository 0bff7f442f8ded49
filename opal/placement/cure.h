/* How to place ranks better, in the words of the launcher that started this process. Each adds a
 * phrase to a sentence. */
#ifndef MPITIME_PLACEMENT_CURE_H
#define MPITIME_PLACEMENT_CURE_H

#include "opal/util/buffer.h"

/* Whether there is a launcher whose flags we know. */
bool mpitime_cure_has_launcher(void);

void mpitime_cure_ranks_a_node(struct mpitime_buffer *out, int ranks);
void mpitime_cure_cores_a_rank(struct mpitime_buffer *out, int cores);

#endif
