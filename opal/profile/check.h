/* Whether a result that came as bytes can be shown. */
#ifndef MPITIME_PROFILE_CHECK_H
#define MPITIME_PROFILE_CHECK_H

#include "opal/profile/result.h"

/* For fields of a record that came as bytes. */
#define MPITIME_IS_TEXT(field) (memchr(field, '\0', sizeof(field)) != NULL)

static inline bool mpitime_is_truth(const bool *field)
{
    return *(const uint8_t *)field <= 1;
}

/* EBADMSG if a text has no end, an index leads nowhere or a figure is no number. */
int mpitime_result_check(const struct mpitime_result *result);

#endif
