/* From the sampled calls to all calls. A class's time is known exactly, so the sample only has to
 * tell which part of it is waiting. */
#include "ompi/modules/sites/sites.h"
#include "ompi/modules/waiting/analysis.h"
#include "opal/journal/snapshot.h"

#include <stdlib.h>

struct sums {
    double busy, wait, not_split;
};

struct sample {
    struct sums certain; /* the calls that could not have been missed */
    struct sums others;  /* those that stand for more */
    struct sums pooled;  /* `others` of all classes of the same MPI function and size */
};

static void add(struct sums *sums, double weight, struct sums more)
{
    sums->busy += weight * more.busy;
    sums->wait += weight * more.wait;
    sums->not_split += weight * more.not_split;
}

static const struct mpitime_node *node_of(size_t class)
{
    const struct mpitime_sites_block *sites = mpitime_own_sites;
    return sites && class >= 2
               ? mpitime_view_node(mpitime_recorder_journal(), sites->at[class / 2].node)
               : NULL;
}

/* The sample that holds the pool of a class. */
static struct sample *pool_of(struct mpitime_map *pools, struct sample *samples, size_t class)
{
    uint64_t key = node_of(class) ? node_of(class)->key : 0;
    union mpitime_map_value *pool = mpitime_map_add(pools, 2 * key + class % 2);
    if (pool && !pool->pointer) {
        pool->pointer = &samples[class];
    }
    return pool ? pool->pointer : &samples[class];
}

static struct sums estimate(const struct mpitime_class_ticks *ticks, const struct sample *sample,
                            const struct sums *pooled, double rate)
{
    struct sums all = {(double)ticks->all / rate, (double)ticks->wait / rate + sample->certain.wait,
                       (double)ticks->not_split / rate + sample->certain.not_split};
    double rest =
        MPITIME_MAX((double)(ticks->matched + ticks->polled) / rate - sample->certain.busy, 0);
    const struct sums *like = sample->others.busy > 0 ? &sample->others : pooled;
    if (like->busy > 0) {
        all.wait += rest * like->wait / like->busy;
        all.not_split += rest * like->not_split / like->busy;
    } else { /* a poll that fails has found that the other side is not there yet */
        double polled = MPITIME_MIN(rest, (double)ticks->polled / rate);
        all.wait += polled;
        all.not_split += rest - polled;
    }
    all.wait = MPITIME_MIN(all.wait, all.busy);
    all.not_split = MPITIME_MIN(all.not_split, all.busy - all.wait);
    return all;
}

static void add_to_regions(struct mpitime_analysis *analysis, const struct mpitime_node *node,
                           double wait)
{
    const struct mpitime_profile *profile = &analysis->result->profile;
    struct mpitime_tree names = {0};
    mpitime_snapshot_path(mpitime_recorder_journal(), node, &names, MPITIME_NONE);
    uint32_t region = MPITIME_NONE;
    uint32_t path = MPITIME_NONE;
    for (uint32_t level = 0; level < names.path_count; level++) {
        const char *name = mpitime_tree_text(&names, level);
        region = mpitime_tree_find(&profile->tree, region, name, mpitime_tree_kind(&names, level));
        path = region == MPITIME_NONE ? MPITIME_NONE
                                      : mpitime_keyed_add(&analysis->section->regions, path, name,
                                                          mpitime_tree_kind(&names, level));
        if (path == MPITIME_NONE) {
            break;
        }
        /* A region's time is that of its longest thread. */
        struct mpitime_keyed_record *record = mpitime_keyed_at(&analysis->section->regions, path);
        record->ranks = 1;
        record->wait = mpitime_spread_of(
            MPITIME_MIN(record->wait.mean + wait, profile->regions.at[region].time.mean),
            analysis->rank);
    }
    mpitime_tree_free(&names);
}

static bool is_of_main_thread(const struct mpitime_node *node)
{
    mpitime_view journal = mpitime_recorder_journal();
    while (node && node->parent) {
        node = mpitime_view_node(journal, node->parent);
    }
    MPITIME_EACH_THREAD (thread, journal) {
        if (mpitime_view_node(journal, thread->root) == node) {
            return thread->called_init;
        }
    }
    return true;
}

static void add_class(struct mpitime_analysis *analysis, size_t class, struct sums sums)
{
    struct mpitime_waiting_totals *totals = &analysis->section->totals;
    mpitime_site_add_wait(analysis->result, (uint32_t)(class / 2), sums.wait);
    if (node_of(class)) {
        add_to_regions(analysis, node_of(class), sums.wait);
    }
    if (is_of_main_thread(node_of(class))) {
        analysis->observed += sums.busy;
        analysis->own.wait += sums.wait;
        analysis->own.not_split += sums.not_split;
        totals->transfer[class % 2] += MPITIME_MAX(sums.busy - sums.wait - sums.not_split, 0);
        totals->calls[class % 2] += analysis->log.classes[class].calls;
    }
}

void mpitime_waiting_estimate(struct mpitime_analysis *analysis)
{
    const struct mpitime_log *log = &analysis->log;
    struct mpitime_map pools = {0};
    struct sample *samples =
        analysis->section ? mpitime_allocate(log->class_count, sizeof *samples) : NULL;
    if (!samples || !mpitime_recorder_lock()) {
        analysis->section = NULL;
        free(samples);
        return;
    }
    for (size_t i = 0; i < log->count; i++) {
        const struct mpitime_arrival *call = &log->arrivals[i];
        const struct mpitime_finding *finding = &analysis->findings[i];
        struct sums sums = {call->busy, finding->wait, finding->not_split};
        if (call->flags & MPITIME_ARRIVAL_FINAL) {
            analysis->own.idle = finding->wait;
        } else if (finding->weight == 1) {
            add(&samples[call->class].certain, 1, sums);
        } else if (finding->weight > 0) {
            add(&samples[call->class].others, finding->weight, sums);
            add(&pool_of(&pools, samples, call->class)->pooled, finding->weight, sums);
        }
        analysis->section->totals.sampled += finding->weight > 0 && call->busy > 0;
    }
    double rate = mpitime_recorder_rate();
    for (size_t class = 0; class < log->class_count; class ++) {
        if (log->classes[class].all > 0) {
            const struct sums *pooled = &pool_of(&pools, samples, class)->pooled;
            add_class(analysis, class,
                      estimate(&log->classes[class], &samples[class], pooled, rate));
        }
    }
    analysis->section->totals.is_estimated = !analysis->is_exact;
    mpitime_recorder_unlock();
    mpitime_map_free(&pools);
    free(samples);
}
