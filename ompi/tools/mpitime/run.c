/* `mpitime COMMAND`: checks the settings, and starts the command in the form that fits.
 *
 * Under a launcher we are the inner form, and exec. Otherwise we stay, and supervise.
 */
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/launcher.h"
#include "ompi/tools/mpitime/supervise.h"
#include "opal/mca/timer/base/base.h"
#include "opal/report/describe.h"
#include "opal/report/handover.h"
#include "opal/report/output.h"
#include "opal/util/clock.h"
#include "opal/util/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFERENCE_S = 3
};

static int check_outputs(const struct mpitime_job *job, bool try_them, struct mpitime_error *error)
{
    struct mpitime_buffer patterns = {0};
    int status = 0;
    mpitime_strings_split(&patterns, mpitime_parameter_value(MPITIME_PARAMETER_OUTPUT));
    MPITIME_EACH_STRING (pattern, &patterns) {
        char path[PATH_MAX];
        if (status == 0) {
            status = try_them ? mpitime_output_check(job, pattern, error)
                              : mpitime_output_path(job, pattern, path, error);
        }
    }
    mpitime_buffer_free(&patterns);
    return status;
}

static int check_settings(const struct mpitime_result *plain, bool inner)
{
    /* Only rank 0 writes, so only its node need have the folder. */
    struct mpitime_placement placement = mpitime_environment_placement();
    bool with_rank_zero = !inner || placement.rank == 0 || placement.rank == placement.local_rank;
    struct mpitime_error error;
    if (mpitime_parameters_check(&error) != 0 ||
        !mpitime_component_select(&mpitime_timer_framework,
                                  mpitime_parameter_value(MPITIME_PARAMETER_TIMER), NULL, &error) ||
        check_outputs(&plain->job, with_rank_zero, &error) != 0) {
        /* Rank 0 most likely has the same to say, and then the launcher ends the others. */
        sleep(inner && placement.rank > 0 ? DEFERENCE_S : 0);
        mpitime_say("%s", error.text);
        return EXIT_TROUBLE;
    }
    /* Otherwise the ranks put these into the report. */
    bool quiet = strcmp(mpitime_parameter_value(MPITIME_PARAMETER_REPORT), "none") == 0;
    MPITIME_EACH_STRING (warning, &plain->warnings) {
        if (quiet && placement.rank <= 0) {
            mpitime_say("warning: %s", warning);
        }
    }
    return 0;
}

static void list_settings(struct mpitime_buffer *settings, const char *folder)
{
    for (enum mpitime_parameter_id id = 0; id < MPITIME_PARAMETER_COUNT; id++) {
        struct mpitime_setting setting = mpitime_parameter_setting(id);
        if (setting.source == MPITIME_SOURCE_FLAG) {
            mpitime_strings_printf(settings, MPITIME_PARAMETER_VARIABLE_PREFIX "%s=%s",
                                   mpitime_parameters[id].name, setting.value);
        }
    }
    mpitime_strings_printf(settings, MPITIME_VARIABLE_FOLDER "=%s", folder);
    if (mpitime_environment(MPITIME_VARIABLE_TRIAL)) {
        mpitime_strings_add(settings, MPITIME_VARIABLE_TRIAL "=1");
    }
}

/* Sets up the environment, and returns the command line to run. A script or a site's wrapper may go
 * on to start mpirun, so the agent is installed whatever the command is. */
static char **prepare(const struct installation *installation, enum launcher launcher,
                      const struct mpitime_buffer *settings, char **words)
{
    launcher_install_agent(installation, settings, launcher == LAUNCHER_NONE ? NULL : words);
    if (launcher == LAUNCHER_OPEN_MPI) {
        return words;
    }
    if (launcher == LAUNCHER_HYDRA) {
        preload_allow();
        return launcher_hydra_words(installation, settings, words);
    }
    MPITIME_EACH_STRING (setting, settings) {
        putenv((char *)setting);
    }
    preload_entry(installation->entry);
    return words;
}

static int start(struct supervision *job, bool inner, enum launcher launcher)
{
    static struct mpitime_buffer settings; /* the environment points into it */
    struct installation installation;
    int status = installation_find(&installation);
    if (status != 0) {
        return status;
    }
    list_settings(&settings, job->plain.job.folder);
    char socket_name[64];
    snprintf(socket_name, sizeof socket_name, "%x-%" PRIx64, (unsigned)getpid(), job->start_date);
    if (!inner && mpitime_handover_listen(socket_name, &job->listener) == 0) {
        mpitime_strings_printf(&settings, MPITIME_VARIABLE_SUPERVISOR "=%s", socket_name);
    }
    job->words = prepare(&installation, launcher, &settings, job->words);
    if (launcher == LAUNCHER_NONE) {
        program_check(job->path);
    }
    if (!inner) {
        return supervise(job);
    }
    mark_started(mpitime_environment_start().supervised);
    return program_execute(job->path, job->words);
}

int command_run(char **words)
{
    static struct supervision job = {.listener = -1};
    job.start = mpitime_clock_now();
    job.start_date = mpitime_clock_date();

    struct options options = {.parameters = ALL_OPTIONS};
    if (options_parse(words, &options) != 0) {
        return EXIT_TROUBLE;
    }
    if (options.help) {
        return command_help();
    }
    job.words = options.operands;
    if (!job.words[0]) {
        mpitime_say("no command to time. Try `mpitime mpirun -n 4 ./app`, or `mpitime --help`.");
        return EXIT_TROUBLE;
    }
    int status = program_find(job.words[0], false, job.path);
    if (status != 0) {
        return status;
    }
    enum launcher launcher = launcher_of(job.path);
    job.is_launcher = launcher != LAUNCHER_NONE;
    bool inner = !job.is_launcher && mpitime_environment_placement().rank >= 0;

    mpitime_result_start(&job.plain);
    mpitime_parameter_assign(MPITIME_PARAMETER_ENABLE, "1", MPITIME_SOURCE_FLAG, "the command");
    mpitime_parameters_load(&job.plain.warnings);
    if (job.is_launcher) {
        launcher_take_parameters(job.words, &job.plain.warnings);
    }
    /* Under an outer command, paths still start where that was typed. */
    char folder[PATH_MAX];
    const char *outer = mpitime_environment_start().by_command
                            ? mpitime_environment(MPITIME_VARIABLE_FOLDER)
                            : NULL;
    const char *here = getcwd(folder, sizeof folder) ? folder : "";
    mpitime_describe_job(&job.plain, job.start_date, outer ? outer : here, false);
    for (char **word = job.words; *word; word++) {
        mpitime_strings_add(&job.plain.command, *word);
    }
    status = check_settings(&job.plain, inner);
    return status ? status : start(&job, inner, launcher);
}
