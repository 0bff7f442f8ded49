/* The supervising command's reports of jobs that died. */
#include "ompi/tools/mpitime/run/post_mortem.h"
#include "ompi/tools/mpitime/journals/merge.h"
#include "opal/util/warnings.h"

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    RESCUE_LOOKS = 20,
    RESCUE_NAP_NS = 100000000
};

static bool all_have_ended(const struct journaled_job *jobs)
{
    bool all = jobs != NULL;
    for (; jobs; jobs = jobs->next) {
        all &= jobs->present == jobs->size && jobs->running == 0;
    }
    return all;
}

/* The watchers of other nodes may still be writing. */
static struct journaled_job *gather(struct journal_index *index, bool await_rescue)
{
    struct mpitime_buffer rescue = {0};
    bool has_rescue = *folder_parameter(MPITIME_PARAMETER_RESCUE, &rescue);
    struct journaled_job *jobs = NULL;
    for (int looks = 1;; looks++) {
        index_add_node(index, false);
        if (has_rescue) {
            index_add_folder(index, rescue.data);
        }
        jobs = jobs_find(index);
        if (!has_rescue || !await_rescue || looks == RESCUE_LOOKS || all_have_ended(jobs)) {
            break;
        }
        jobs_free(jobs);
        index_free(index);
        nanosleep(&(struct timespec){0, RESCUE_NAP_NS}, NULL);
    }
    mpitime_buffer_free(&rescue);
    return jobs;
}

/* Then the job died in MPI's teardown, and rank 0 has a better result than the journals give. */
static bool was_collected(const struct journaled_job *job)
{
    const struct journal_entry *first = job->ranks[0];
    bool collected = false;
    for (size_t rank = 0; rank < (first ? 1 : job->size); rank++) {
        collected |=
            job->ranks[rank] && (job->ranks[rank]->header.flags & MPITIME_JOURNAL_COLLECTED);
    }
    return collected;
}

void post_mortem(struct arrivals *arrivals, int wait_status)
{
    bool command_failed = wait_status != 0;
    struct supervision *command = arrivals->job;
    struct journal_index index = {.family = command->name};
    /* A job that ended normally, with a status of its own, has nothing to be rescued. */
    struct journaled_job *jobs = gather(&index, command_failed && !arrivals_are_final(arrivals));
    for (const struct journaled_job *job = jobs; job; job = job->next) {
        /* What a command that succeeds leaves running will report for itself. */
        if (was_collected(job) || (!command_failed && job->running == job->present)) {
            continue;
        }
        struct mpitime_result result;
        uint64_t date = 0;
        if (journals_merge(job, &index, &result, &date) != 0) {
            mpitime_warnings_merge(&command->plain.warnings, &result.warnings);
            mpitime_result_free(&result);
            continue;
        }
        /* A program without MPI that ends by _exit or exec leaves a journal, but has not died. */
        const struct journal_entry *first = job->first;
        if (!(first->header.flags & MPITIME_JOURNAL_MPI) &&
            first->header.process == arrivals->child && WIFEXITED(wait_status)) {
            unlink(first->path);
            result.job.complete = true;
            mpitime_places_free(&result.places);
        }
        arrivals_add_post_mortem(arrivals, &result,
                                 job->ranks[0] ? job->ranks[0]->header.process : 0, date);
    }
    jobs_free(jobs);
    index_free(&index);
}
