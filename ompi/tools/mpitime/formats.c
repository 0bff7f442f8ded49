/* The formats that only the command can write. */
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/formats/render.h"
#include "ompi/tools/mpitime/page/page.h"
#include "opal/report/output.h"

static const struct mpitime_format formats[] = {
    {".csv", render_csv},
    {".folded", render_folded},
    {".html", render_page},
    {0},
};

void command_add_formats(void)
{
    mpitime_output_more_formats = formats;
}
