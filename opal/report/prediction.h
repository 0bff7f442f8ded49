/* The parts of a report that only a prediction has. For any other result they add nothing. */
#ifndef MPITIME_REPORT_PREDICTION_H
#define MPITIME_REPORT_PREDICTION_H

#include "opal/report/render.h"

mpitime_renderer mpitime_render_prediction_notice; /* a paragraph for the top */
mpitime_renderer mpitime_render_prediction_sites;  /* and the calls that were not predicted */
mpitime_renderer mpitime_render_prediction_json;   /* a member of the top object, after a comma */

#endif
