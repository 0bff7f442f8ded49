/* `mpitime report FILE...`: shows saved results, or writes them in other formats. */
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/read_result.h"
#include "opal/report/output.h"
#include "opal/report/render.h"

static int report_one(const char *path, const char *outputs, bool one_of_many)
{
    struct mpitime_result result;
    struct mpitime_error error;
    struct mpitime_buffer text = {0};
    int status = EXIT_TROUBLE;
    if (read_result(path, &result, &error) != 0) {
        mpitime_say("%s: %s", path, error.text);
    } else if (*outputs) {
        result.job.secondary = one_of_many;
        status = mpitime_output_write_all(&result, outputs, &text) == 0 ? 0 : EXIT_TROUBLE;
        MPITIME_EACH_STRING (failure, &text) {
            mpitime_say("%s", failure);
        }
    } else {
        mpitime_render_text(&text, &result);
        mpitime_buffer_text(&text, one_of_many ? "\n" : "");
        status = command_print(&text);
    }
    mpitime_buffer_free(&text);
    mpitime_result_free(&result);
    return status;
}

/* The environment's parameters are for jobs, so they are not loaded here. */
int command_report(char **words)
{
    struct options options = {.parameters = OPTION_BIT(MPITIME_PARAMETER_OUTPUT),
                              .in_any_order = true};
    if (options_parse(words, &options) != 0) {
        return EXIT_TROUBLE;
    }
    if (options.help) {
        return command_help();
    }
    if (!options.operands[0]) {
        mpitime_say("report needs a result, such as the one that `mpitime -o run.json ...` writes");
        return EXIT_TROUBLE;
    }
    int status = 0;
    for (char **path = options.operands; *path; path++) {
        int own = report_one(*path, mpitime_parameter_value(MPITIME_PARAMETER_OUTPUT),
                             options.operands[1]);
        status = own ? own : status;
    }
    return status;
}
