/* For the modules that take their turn after this one. A site's number is `context->site`. */
#ifndef MPITIME_MPI_SITES_SITES_H
#define MPITIME_MPI_SITES_SITES_H

#include "opal/modules/sites/section.h"

/* Null if call sites are not measured. */
extern struct mpitime_sites_block *mpitime_own_sites __attribute__((visibility("hidden")));

/* In a collection: adds to the waiting of one of this rank's sites. */
void mpitime_site_add_wait(struct mpitime_result *result, uint32_t site, double seconds);

#endif
