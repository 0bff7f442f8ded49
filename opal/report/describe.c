/* The facts of a job that are not measurements. */
#include "opal/report/describe.h"
#include "opal/mca/base/parameter.h"
#include "opal/util/environment.h"

#include <pwd.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char *first_set(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (mpitime_environment(names[i])) {
            return mpitime_environment(names[i]);
        }
    }
    return NULL;
}

static void name_job(struct mpitime_job *job, const struct tm *start, bool owns_step)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    const char *allocation = first_set(variables, MPITIME_COUNT(variables));
    const char *step = mpitime_environment("SLURM_STEP_ID");
    size_t length = 0;
    if (allocation) {
        snprintf(job->id, sizeof job->id, "%.64s%s%.16s", allocation, step ? "." : "",
                 step ? step : "");
        length = strlen(job->id);
    } else {
        length = strftime(job->id, sizeof job->id, "%Y%m%d-%H%M%S", start);
    }
    if (!allocation || !step || !owns_step || mpitime_environment_is_slurm_shell()) {
        snprintf(job->id + length, sizeof job->id - length, "-%d", (int)getpid());
    }
}

static void name_user(struct mpitime_job *job)
{
    /* The environment first: on a cluster, the password database may be a server away. */
    static const char *const variables[] = {"USER", "LOGNAME"};
    const char *user = first_set(variables, MPITIME_COUNT(variables));
    char room[2048];
    struct passwd entry;
    struct passwd *found = NULL;
    if (!user && getpwuid_r(getuid(), &entry, room, sizeof room, &found) == 0 && found) {
        user = found->pw_name;
    }
    if (user) {
        MPITIME_COPY_TEXT(job->user, user);
    } else {
        snprintf(job->user, sizeof job->user, "%u", (unsigned)getuid());
    }
}

/* Of labels with one key, the last is kept. */
static void add_labels(struct mpitime_buffer *labels, const char *list)
{
    struct mpitime_buffer given = {0};
    mpitime_strings_split(&given, list);
    MPITIME_EACH_STRING (label, &given) {
        size_t key_length = strcspn(label, "=");
        bool kept = label[key_length] == '=';
        MPITIME_EACH_STRING (other, &given) {
            kept &= other <= label || strncmp(other, label, key_length + 1) != 0;
        }
        if (kept) {
            mpitime_strings_add(labels, label);
        }
    }
    mpitime_buffer_free(&given);
}

void mpitime_describe_job(struct mpitime_result *result, uint64_t date, const char *folder,
                          bool owns_step)
{
    struct mpitime_job *job = &result->job;
    time_t seconds = (time_t)(date / 1000000000U);
    struct tm start;
    gmtime_r(&seconds, &start);
    strftime(job->start, sizeof job->start, "%Y-%m-%dT%H:%M:%SZ", &start);
    name_job(job, &start, owns_step);
    name_user(job);
    MPITIME_COPY_TEXT(job->mpitime, PACKAGE_VERSION);
    MPITIME_COPY_TEXT(job->folder, folder);

    for (enum mpitime_parameter_id id = 0; id < MPITIME_PARAMETER_COUNT; id++) {
        struct mpitime_setting setting = mpitime_parameter_setting(id);
        if (setting.source != MPITIME_SOURCE_DEFAULT) {
            mpitime_strings_printf(&result->parameters, "%s=%s", mpitime_parameters[id].name,
                                   setting.value);
        }
    }
    add_labels(&result->labels, mpitime_parameter_value(MPITIME_PARAMETER_LABEL));
}
