/* The steps of the rarer calls: those that make communicators and windows, or have many blocks. */
#include "ompi/pmpi/operations.h"

/* Before the call, since the handle may at once be another thread's. */
void mpitime_context_close_window(struct mpitime_context *context, const MPI_Win *window)
{
    mpitime_context_use_window(context, window ? *window : MPI_WIN_NULL);
    if (window && context->window) {
        mpitime_window_info_remove(*window);
    }
}

void mpitime_context_wait_for_blocks(struct mpitime_context *context, struct mpitime_counts counts,
                                     MPI_Datatype type, const MPI_Datatype *types)
{
    struct mpitime_operation *operation = context->operations;
    if (!operation || !operation->comm) {
        return;
    }
    const struct mpitime_ranks *partners = mpitime_operation_partners(operation);
    if (mpitime_observers.are_quick) { /* a guess, which spares a pass over all partners */
        operation->waits = MPITIME_WAITS_LIKELY;
        operation->block = operation->bytes / (uint64_t)MPITIME_MAX(partners->count, 1);
        return;
    }
    int saved = errno;
    bool *nothing = calloc((size_t)partners->count + 1, sizeof *nothing);
    for (int i = 0; nothing && i < partners->count; i++) {
        nothing[i] = partners->at[i] == MPI_PROC_NULL ||
                     block(mpitime_count_at(counts, (uint64_t)i), types ? types[i] : type) == 0;
    }
    operation->gives_nothing = nothing;
    operation->waits = nothing ? MPITIME_WAITS_FOR_DATA : MPITIME_WAITS_LIKELY;
    operation->end = partners->count;
    errno = saved;
}

/* Tells what a collective has made from others of the same ranks. */
static uint64_t id_of_made(const struct mpitime_operation *making, uint64_t members_id)
{
    return mpitime_hash_mix(mpitime_hash_mix(members_id, (uint64_t)making->tag), making->comm->id);
}

void mpitime_context_open_window(const struct mpitime_context *context, MPI_Win made)
{
    const struct mpitime_operation *making = context->operations;
    if (making && making->comm) {
        mpitime_window_info_add(made, context->comm, id_of_made(making, making->comm->members_id));
    }
}

void mpitime_context_name(const struct mpitime_context *context, MPI_Comm made)
{
    const struct mpitime_operation *making = context->operations;
    struct mpitime_comm_info *info = making && making->comm ? mpitime_comm_info_hold(made) : NULL;
    if (info) {
        info->id = id_of_made(making, info->members_id);
    }
    mpitime_comm_info_release(info);
}

void mpitime_context_name_by(const struct mpitime_context *context, MPI_Comm made, const char *tag)
{
    struct mpitime_comm_info *info = context->is_observed ? mpitime_comm_info_hold(made) : NULL;
    if (info) {
        info->id = mpitime_hash_mix(info->members_id, mpitime_hash_text(tag, strlen(tag)));
    }
    mpitime_comm_info_release(info);
}
