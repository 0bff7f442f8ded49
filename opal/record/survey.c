/* Measures this process for a report. */
#include "opal/record/survey.h"
#include "opal/record/session.h"
#include "opal/record/tally.h"

void mpitime_survey(int rank, struct mpitime_result *result, struct mpitime_rank *own)
{
    /* First, so that they count as little as can be of the report itself. */
    double counting_cost = mpitime_tally_measure(rank, result);
    mpitime_session_measure(rank, result, own);
    if (mpitime_is_measured(own->clock_cost)) {
        own->clock_cost += counting_cost;
    }
    mpitime_seat_measure(&own->seat);
}
