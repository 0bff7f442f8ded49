/* Merges ranks one after another, by the same steps as the collector. */
#include "opal/profile/merge.h"
#include "opal/util/warnings.h"

#include <stdlib.h>

static int unite(struct mpitime_profile *into, const struct mpitime_tree *own,
                 struct mpitime_buffer *warnings)
{
    struct mpitime_buffer packed = {0};
    bool limited = false;
    mpitime_tree_pack(own, &packed);
    int status = packed.error;
    if (status == 0) {
        status =
            mpitime_tree_unpack(&into->tree, &(struct mpitime_block){packed.data, packed.length},
                                MPITIME_MOST_PATHS, &limited);
    }
    mpitime_buffer_free(&packed);
    if (limited) {
        mpitime_warn(warnings, MPITIME_LIMIT_WARNING, MPITIME_MOST_PATHS, "call paths");
    }
    return status ? status : mpitime_profile_fit(into);
}

int mpitime_profile_merge_rank(struct mpitime_profile *into, const struct mpitime_profile *rank,
                               struct mpitime_buffer *warnings)
{
    const struct mpitime_tree *tree = &into->tree;
    int status = unite(into, &rank->tree, warnings);
    struct mpitime_figures *records =
        status == 0 ? calloc(mpitime_records_count(tree) + 1, sizeof *records) : NULL;
    status = records ? mpitime_profile_to_records(rank, tree, records) : ENOMEM;
    for (uint32_t path = 0; path < tree->path_count && status == 0; path++) {
        mpitime_figures_merge_ranks(&into->regions.at[path], &records[path]);
    }
    free(records);

    /* Of every name, since a later rank may bring its second path. */
    for (uint32_t name = 0; name < rank->tree.name_count && status == 0; name++) {
        uint32_t same = mpitime_tree_find_name(tree, mpitime_tree_name_text(&rank->tree, name),
                                               rank->tree.names[name].kind);
        if (same != MPITIME_NONE) {
            mpitime_figures_merge_ranks(&into->totals.at[same], &rank->totals.at[name]);
        }
    }
    return status;
}
