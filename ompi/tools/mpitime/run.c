/* `mpitime COMMAND`: checks the settings, and starts the command in the form that fits.
 *
 * Under a launcher we are the inner form, and exec. Otherwise we stay, and supervise.
 */
#include "ompi/tools/mpitime/command.h"
#include "ompi/tools/mpitime/journals/save.h"
#include "ompi/tools/mpitime/launcher.h"
#include "ompi/tools/mpitime/supervise.h"
#include "ompi/tools/mpitime/watcher.h"
#include "opal/mca/counter/base/base.h"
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
    DEFERENCE_S = 3,
    USUAL_STALL_S = 60
};

static int add_trace(struct mpitime_buffer *patterns, struct mpitime_error *error)
{
    const char *trace = mpitime_parameter_value(MPITIME_PARAMETER_TRACE);
    const char *extension = strrchr(trace, '.');
    if (!*trace) {
        return 0;
    }
    if (!extension || strcmp(extension, ".json") != 0) {
        return mpitime_fail(error, EINVAL,
                            "can't write the timeline %s: the name must end in .json", trace);
    }
    if (mpitime_strings_contain(patterns, trace)) {
        return mpitime_fail(error, EINVAL, "can't write the timeline %s: it is also an output",
                            trace);
    }
    mpitime_strings_add(patterns, trace);
    return 0;
}

static int check_outputs(const struct mpitime_job *job, bool try_them, struct mpitime_error *error)
{
    struct mpitime_buffer patterns = {0};
    mpitime_strings_split(&patterns, mpitime_parameter_value(MPITIME_PARAMETER_OUTPUT));
    int status = add_trace(&patterns, error);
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

static int check_rescue(struct mpitime_error *error)
{
    struct mpitime_buffer folder = {0};
    int status = 0;
    if (*folder_parameter(MPITIME_PARAMETER_RESCUE, &folder)) {
        status = *mpitime_parameter_value(MPITIME_PARAMETER_JOURNAL_DIR)
                     ? saved_folder_check(folder.data, error)
                     : mpitime_fail(error, EINVAL,
                                    "there is nothing to rescue while journal_dir is empty");
    }
    mpitime_buffer_free(&folder);
    return status;
}

/* Counts of instructions and predicted times don't go with what else is measured of the real run.
 */
static int check_timer(struct mpitime_error *error)
{
    const struct mpitime_component *timer = mpitime_component_select(
        &mpitime_timer_framework, mpitime_parameter_value(MPITIME_PARAMETER_TIMER), NULL, error);
    if (timer && timer->only_by_name && *mpitime_parameter_value(MPITIME_PARAMETER_COUNTERS)) {
        return mpitime_fail(error, EINVAL, "counters can't be read under timer %s", timer->name);
    }
    return timer ? 0 : ENOTSUP;
}

static int read_stall(const char *given, bool inner, double *seconds, struct mpitime_error *error)
{
    bool quiet = strcmp(mpitime_parameter_value(MPITIME_PARAMETER_REPORT), "none") == 0;
    char *rest = NULL;
    *seconds = given ? strtod(given, &rest) : quiet ? 0 : USUAL_STALL_S;
    if (given && (rest == given || *rest || !(*seconds >= 0 && *seconds < 1e9))) {
        return mpitime_fail(error, EINVAL, "bad --stall: '%.100s' is not a number of seconds",
                            given);
    }
    if (given && inner) {
        return mpitime_fail(error, EINVAL,
                            "--stall needs a command that stays to watch. Put mpitime in front of "
                            "the launcher, or look at the job with `mpitime top`.");
    }
    return 0;
}

static int check_settings(struct supervision *job, const char *stall, bool inner)
{
    const struct mpitime_result *plain = &job->plain;
    /* Only rank 0 writes, so only its node need have the folder. */
    struct mpitime_placement placement = mpitime_environment_placement();
    bool with_rank_zero = !inner || placement.rank == 0 || placement.rank == placement.local_rank;
    struct mpitime_error error;
    if (mpitime_parameters_check(&error) != 0 ||
        mpitime_counter_check(mpitime_parameter_value(MPITIME_PARAMETER_COUNTERS), &error) != 0 ||
        check_timer(&error) != 0 || read_stall(stall, inner, &job->stall, &error) != 0 ||
        check_outputs(&plain->job, with_rank_zero, &error) != 0 ||
        (with_rank_zero && check_rescue(&error) != 0)) {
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
        /* Some must be known to the agent and the entry library, which read no files. */
        bool needed_early = id == MPITIME_PARAMETER_RESCUE || id == MPITIME_PARAMETER_LOCKS;
        if (setting.source == MPITIME_SOURCE_FLAG ||
            (needed_early && setting.source == MPITIME_SOURCE_FILE)) {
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
    snprintf(job->name, sizeof job->name, "%x-%" PRIx64, (unsigned)getpid(), job->start_date);
    if (!inner) {
        if (launcher != LAUNCHER_OPEN_MPI) { /* whose agents leave their own */
            watcher_leave(job->name);
        }
        mpitime_handover_listen(job->name, &job->listener);
        mpitime_strings_printf(&settings, MPITIME_VARIABLE_SUPERVISOR "=%s", job->name);
    }
    job->words = prepare(&installation, launcher, &settings, job->words);
    if (mpitime_shortages() > 0) { /* the job's environment may have gaps */
        mpitime_say("can't start %s: %s", job->path, strerror(ENOMEM));
        return EXIT_TROUBLE;
    }
    if (launcher == LAUNCHER_NONE) {
        program_check(job->path);
    }
    return inner ? watcher_leave_and_execute(job->path, job->words) : supervise(job);
}

int command_run(char **words)
{
    static struct supervision job = {.listener = -1};
    job.start = mpitime_clock_now();
    job.start_date = mpitime_clock_date();

    struct options options = {0};
    if (options_parse(SUBCOMMAND_RUN, words, &options) != 0) {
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

    if (!inner || mpitime_environment(MPITIME_VARIABLE_SUPERVISOR)) {
        command_add_formats();
    }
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
    status = check_settings(&job, options.given[FLAG_STALL], inner);
    return status ? status : start(&job, inner, launcher);
}
