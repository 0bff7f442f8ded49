/* A result as one HTML page, which needs no other file. */
#ifndef MPITIME_TOOLS_PAGE_H
#define MPITIME_TOOLS_PAGE_H

#include "opal/report/render.h"

mpitime_renderer render_page;

#endif
