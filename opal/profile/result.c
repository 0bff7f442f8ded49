/* A result's life: started, packed for the supervising command, unpacked and freed. */
#include "opal/profile/result.h"

#include <stdio.h>
#include <stdlib.h>

const struct mpitime_phase_name mpitime_phase_names[MPITIME_PHASE_COUNT] = {
    {"launch", "launch"}, {"startup", "start-up"}, {"compute", "compute"},
    {"mpi", "MPI"},       {"paused", "paused"},    {"shutdown", "shutdown"},
};

void mpitime_copy_text(char *field, size_t size, const char *text)
{
    snprintf(field, size, "%s", text);
}

void mpitime_advice_list(const struct mpitime_advice *advice, const char *prefix,
                         struct mpitime_buffer *list)
{
    for (const char *at = advice->settings; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        mpitime_strings_printf(list, "%s%.*s", prefix, (int)strcspn(at, " "), at);
    }
}

static void start_phases(double *phases)
{
    for (int phase = 0; phase < MPITIME_PHASE_COUNT; phase++) {
        phases[phase] = MPITIME_UNMEASURED;
    }
}

void mpitime_rank_start(struct mpitime_rank *rank)
{
    *rank = (struct mpitime_rank){.wall = MPITIME_UNMEASURED,
                                  .loading = MPITIME_UNMEASURED,
                                  .own_code = MPITIME_UNMEASURED,
                                  .clock_cost = MPITIME_UNMEASURED};
    start_phases(rank->phases);
}

void mpitime_result_start(struct mpitime_result *result)
{
    *result = (struct mpitime_result){.job = {.unit = "s",
                                              .complete = true,
                                              .wall = MPITIME_UNMEASURED,
                                              .loading = MPITIME_UNMEASURED,
                                              .own_code = MPITIME_UNMEASURED,
                                              .clock_cost = MPITIME_UNMEASURED,
                                              .report_cost = MPITIME_UNMEASURED}};
    start_phases(result->job.phases);
}

const char *mpitime_result_parameter(const struct mpitime_result *result, const char *name)
{
    size_t length = strlen(name);
    MPITIME_EACH_STRING (pair, &result->parameters) {
        if (strncmp(pair, name, length) == 0 && pair[length] == '=') {
            return pair + length + 1;
        }
    }
    return "";
}

int mpitime_result_pack(const struct mpitime_result *result, struct mpitime_buffer *out)
{
    const struct mpitime_buffer *lists[] = {&result->command, &result->warnings,
                                            &result->parameters, &result->labels,
                                            &result->components};
    const struct mpitime_profile *profile = &result->profile;
    const struct mpitime_tree *tree = &profile->tree;
    mpitime_tree_pack(tree, out);

    size_t records_length = mpitime_records_count(tree) * sizeof(struct mpitime_figures);
    mpitime_buffer_add(out, &records_length, sizeof records_length);
    mpitime_buffer_add(out, profile->regions.at, tree->path_count * sizeof *profile->regions.at);
    for (uint32_t name = 0; name < tree->name_count; name++) {
        if (mpitime_tree_has_total(tree, name)) {
            mpitime_buffer_add(out, &profile->totals.at[name], sizeof *profile->totals.at);
        }
    }

    mpitime_pack_block(out, &result->job, sizeof result->job);
    mpitime_pack_block(out, result->ranks, result->rank_count * sizeof *result->ranks);
    for (size_t i = 0; i < MPITIME_COUNT(lists); i++) {
        mpitime_pack_block(out, lists[i]->data, lists[i]->length);
    }
    mpitime_pack_block(out, result->threads.data, result->threads.length);
    return out->error;
}

static void *copy_of(struct mpitime_block block)
{
    void *copy = malloc(block.length + 1);
    return copy ? memcpy(copy, block.data, block.length) : NULL;
}

int mpitime_result_unpack(struct mpitime_result *result, struct mpitime_block packed)
{
    struct mpitime_buffer *lists[] = {&result->command, &result->warnings, &result->parameters,
                                      &result->labels, &result->components};
    struct mpitime_profile *profile = &result->profile;
    mpitime_result_start(result);
    int status = mpitime_tree_unpack(&profile->tree, &packed, MPITIME_NONE, NULL);
    if (status != 0) {
        return status;
    }
    struct mpitime_block records = mpitime_unpack_block(&packed);
    struct mpitime_block job = mpitime_unpack_block(&packed);
    struct mpitime_block ranks = mpitime_unpack_block(&packed);
    if (!records.data || !job.data || !ranks.data || job.length != sizeof result->job ||
        records.length != mpitime_records_count(&profile->tree) * sizeof(struct mpitime_figures)) {
        return EBADMSG;
    }
    memcpy(&result->job, job.data, job.length);
    result->ranks = copy_of(ranks);
    result->rank_count = result->ranks ? ranks.length / sizeof *result->ranks : 0;
    struct mpitime_figures *figures = result->ranks ? copy_of(records) : NULL;
    status = figures ? mpitime_profile_from_records(profile, figures) : ENOMEM;
    for (size_t i = 0; i < MPITIME_COUNT(lists) && status == 0; i++) {
        status = mpitime_unpack_strings(&packed, lists[i]);
    }
    struct mpitime_block threads = mpitime_unpack_block(&packed);
    mpitime_buffer_add(&result->threads, threads.data, threads.length);
    return status ? status : threads.data ? result->threads.error : EBADMSG;
}

void mpitime_result_free(struct mpitime_result *result)
{
    mpitime_buffer_free(&result->command);
    mpitime_buffer_free(&result->warnings);
    mpitime_buffer_free(&result->parameters);
    mpitime_buffer_free(&result->labels);
    mpitime_buffer_free(&result->components);
    mpitime_buffer_free(&result->threads);
    free(result->ranks);
    mpitime_profile_free(&result->profile);
    mpitime_places_free(&result->places);
    mpitime_result_start(result);
}
