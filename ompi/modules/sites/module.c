/* Keeps the call sites in the journal, and adds them to a result. */
#include "ompi/pmpi/module.h"
#include "ompi/modules/functions/names.h"
#include "ompi/modules/sites/inline.h"
#include "opal/journal/snapshot.h"
#include "opal/util/warnings.h"

struct mpitime_sites_block *mpitime_own_sites;
static uint32_t paths[MPITIME_MOST_SITES]; /* in the section of the latest collection */
static size_t path_count;

static const struct mpitime_observer *attach(void)
{
    static const struct mpitime_observer observer = {
        .start = mpitime_sites_start, .done = mpitime_sites_done, .is_inlined = true};
    if (mpitime_detail_is_full() && mpitime_recorder_lock()) {
        mpitime_own_sites = mpitime_journal_add_block(MPITIME_SITES_TAG, sizeof *mpitime_own_sites);
        mpitime_recorder_unlock();
    }
    if (mpitime_own_sites) {
        mpitime_own_sites->count = 1;
    }
    return mpitime_own_sites ? &observer : NULL;
}

static void before_collection(MPI_Comm comm, struct mpitime_result *result,
                              struct mpitime_rank *own)
{
    (void)comm;
    path_count = 0;
    if (!mpitime_own_sites || !*own->timer || !mpitime_recorder_lock()) {
        return;
    }
    struct mpitime_snapshot snapshot = {
        .journal = mpitime_recorder_journal(), .rank = own->rank, .rate = mpitime_recorder_rate()};
    mpitime_comm_lock();
    int status = mpitime_sites_build(&snapshot, mpitime_own_sites, mpitime_collected_names(), paths,
                                     &result->sections[MPITIME_SECTION_sites]);
    path_count = status == 0 ? mpitime_own_sites->count : 0;
    mpitime_comm_unlock();
    mpitime_recorder_unlock();
    if (status != 0) {
        mpitime_warn(&result->warnings, "Some ranks' call sites are left out: %s.",
                     strerror(status));
    }
}

void mpitime_site_add_wait(struct mpitime_result *result, uint32_t site, double seconds)
{
    struct mpitime_sites *sites = mpitime_sites_of(result);
    if (sites && site < path_count && paths[site] != MPITIME_NONE) {
        struct mpitime_keyed_record *record = mpitime_keyed_at(&sites->keyed, paths[site]);
        record->wait = mpitime_spread_of(
            MPITIME_MIN(record->wait.mean + seconds, record->time.mean), record->time.min_rank);
        sites->totals.has_waits = 1;
    }
}

const struct mpitime_mpi_module mpitime_mpi_module_sites = {
    .attach = attach,
    .before_collection = before_collection,
};
