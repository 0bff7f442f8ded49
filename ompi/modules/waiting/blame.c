/* For whom a rank waits, and how much of the others' waiting is its own doing.
 *
 * A late rank is the cause as far as it has computed more than the one that waits, since the two
 * last used that channel. The rest of its lateness it has passed on.
 */
#include "ompi/comm/collectives.h"
#include "ompi/modules/functions/names.h"
#include "ompi/modules/waiting/analysis.h"
#include "opal/modules/waiting/culprit.h"

#include <stdlib.h>

/* Of the waiting for one rank at one instance. Seconds. */
struct debt {
    uint64_t key;
    double own, passed;
    double intervals; /* of the late rank's, for which `own` stands */
};

/* A record is a key and then doubles. */
#define DEFINE_SUM(name, type)                                                                     \
    static void name(void *into, const void *from)                                                 \
    {                                                                                              \
        for (size_t i = 1; i < sizeof(type) / sizeof(double); i++) {                               \
            ((double *)into)[i] += ((const double *)from)[i];                                      \
        }                                                                                          \
    }
DEFINE_SUM(add_debts, struct debt)
DEFINE_SUM(add_figures, struct mpitime_suspect_sums)

static uint64_t key_of(const struct mpitime_arrival *arrival, int rank)
{
    return mpitime_hash_mix(mpitime_hash_mix(arrival->instance, (uint64_t)rank), 0);
}

static bool is_charged(const struct mpitime_analysis *analysis, size_t number)
{
    return analysis->section && analysis->findings[number].weight > 0 &&
           analysis->log.arrivals[number].flags & MPITIME_ARRIVAL_MAIN;
}

/* By which the sample's waiting falls short of the rank's. */
static double scale_of(const struct mpitime_analysis *analysis)
{
    const double most = 2; /* past that, the rest is waiting that has no sample */
    double certain = 0;
    double others = 0;
    for (size_t i = 0; i < analysis->log.count; i++) {
        const struct mpitime_finding *finding = &analysis->findings[i];
        if (is_charged(analysis, i)) {
            *(finding->weight == 1 ? &certain : &others) += finding->weight * finding->wait;
        }
    }
    double rest = MPITIME_MAX(analysis->own.wait + analysis->own.idle - certain, 0);
    return rest < most * others ? rest / others : most;
}

static struct debt debt_of(const struct mpitime_analysis *analysis, size_t number, double scale)
{
    const struct mpitime_finding *finding = &analysis->findings[number];
    double seconds = finding->wait * (finding->weight == 1 ? 1 : finding->weight * scale);
    const double least_lateness = 1e-6; /* less is the jitter of messages, and of our own calls */
    double more_work = finding->lateness < least_lateness ? 0 : MPITIME_MAX(finding->more_work, 0);
    double own = more_work < finding->lateness ? seconds * more_work / finding->lateness : seconds;
    return (struct debt){key_of(&analysis->log.arrivals[finding->awaited], finding->late_rank), own,
                         seconds - own, more_work > 1e-9 ? own / more_work : 0};
}

static int by_seconds(const void *left, const void *right)
{
    float one = ((const struct mpitime_awaited *)left)->seconds;
    float other = ((const struct mpitime_awaited *)right)->seconds;
    return (one < other) - (one > other);
}

static void add_awaited(struct mpitime_map *numbers, struct mpitime_buffer *list, int rank,
                        struct debt debt)
{
    union mpitime_map_value *number = mpitime_map_add(numbers, (uint64_t)rank);
    if (number && number->number == 0) {
        mpitime_buffer_add(list, &(struct mpitime_awaited){.rank = rank},
                           sizeof(struct mpitime_awaited));
        number->number = list->error ? 0 : list->length / sizeof(struct mpitime_awaited);
    }
    if (number && number->number > 0 && list->data) {
        struct mpitime_awaited *awaited =
            (struct mpitime_awaited *)(void *)list->data + number->number - 1;
        awaited->seconds += (float)(debt.own + debt.passed);
        awaited->own += (float)debt.own;
    }
}

/* The function samples of an arrival's interval, as so many intervals. */
static void add_samples(struct mpitime_suspects *suspects, const struct mpitime_arrival *arrival,
                        double intervals)
{
    const struct mpitime_names *names = mpitime_collected_names();
    if (names && arrival->picked.frame > 0 && arrival->picked.frame < names->samples->frame_count) {
        mpitime_suspects_add_turn(suspects, names->stacks[arrival->picked.frame],
                                  intervals * arrival->picked.periods *
                                      (double)names->samples->period_ns / 1e9,
                                  arrival->picked.samples);
    }
}

static void charge(struct mpitime_analysis *analysis, struct mpitime_by_key *debts,
                   struct mpitime_suspects *suspects)
{
    const struct mpitime_arrival *arrivals = analysis->log.arrivals;
    struct mpitime_map numbers = {0};
    struct mpitime_buffer list = {0};
    double scale = scale_of(analysis);
    for (size_t i = 0; i < analysis->log.count; i++) {
        const struct mpitime_finding *finding = &analysis->findings[i];
        if (arrivals[i].side < MPITIME_SIDE_NONE && arrivals[i].channel) {
            mpitime_by_key_add(debts, &(struct debt){.key = key_of(&arrivals[i], analysis->rank)});
        }
        if (is_charged(analysis, i) && finding->late_rank >= 0) {
            struct debt debt = debt_of(analysis, i, scale);
            mpitime_by_key_add(debts, &debt);
            add_awaited(&numbers, &list, finding->late_rank, debt);
            add_samples(suspects, &arrivals[finding->awaited], -debt.intervals);
        }
    }
    if (list.length > 0) {
        qsort(list.data, list.length / sizeof *analysis->own.awaited, sizeof *analysis->own.awaited,
              by_seconds);
        memcpy(analysis->own.awaited, list.data,
               MPITIME_MIN(list.length, sizeof analysis->own.awaited));
    }
    mpitime_map_free(&numbers);
    mpitime_buffer_free(&list);
}

static void take_debts(struct mpitime_analysis *analysis, struct mpitime_by_key *debts,
                       struct mpitime_suspects *suspects)
{
    struct mpitime_rank_waiting *own = &analysis->own;
    for (int pass = 0; pass < 2; pass++) {
        /* As far as it also waits, it is late in turn. */
        double in_turn =
            own->caused > own->wait + own->idle ? (own->wait + own->idle) / own->caused : 1;
        for (size_t i = 0; i < analysis->log.count; i++) {
            const struct mpitime_arrival *arrival = &analysis->log.arrivals[i];
            struct debt *debt = arrival->side < MPITIME_SIDE_NONE && arrival->channel
                                    ? mpitime_by_key_find(debts, key_of(arrival, analysis->rank))
                                    : NULL;
            if (debt && pass == 0) {
                own->caused += (float)debt->own;
                own->passed += (float)debt->passed;
                debt->own = debt->passed = 0; /* a rank may be at an instance twice */
            } else if (debt) {
                add_samples(suspects, arrival, debt->intervals * in_turn);
                debt->intervals = 0;
            }
        }
    }
}

/* Others wait only for the last rank, so one that computes nearly as long is late too. */
static int find_late(const struct mpitime_analysis *analysis, double compute, bool *is_late)
{
    const struct mpitime_rank_waiting *own = &analysis->own;
    double sums[] = {analysis->section ? compute : 0, analysis->section != NULL};
    int failed = mpitime_allreduce(sums, 2, MPI_DOUBLE, MPI_SUM, analysis->comm);
    double mean = sums[0] / MPITIME_MAX(sums[1], 1);
    double waits = own->wait + own->idle;
    *is_late = own->caused > waits || (own->caused + own->passed > waits && compute - mean > waits);
    double latest = *is_late ? compute : 0;
    failed |= mpitime_allreduce(&latest, 1, MPI_DOUBLE, MPI_MAX, analysis->comm);
    *is_late |= latest > 1.05 * mean && compute > (latest + mean) / 2;
    return failed ? EIO : 0;
}

static int find_functions(struct mpitime_analysis *analysis, struct mpitime_suspects *suspects)
{
    struct mpitime_by_key sums = {.size = sizeof(struct mpitime_suspect_sums),
                                  .merge = add_figures};
    mpitime_suspects_settle(suspects, &analysis->own);
    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->at[i].is_shared) {
            mpitime_by_key_add(&sums, &suspects->at[i].sums);
        }
    }
    int status = mpitime_by_key_reduce(&sums, analysis->comm);
    for (size_t i = 0; status == 0 && i < suspects->count; i++) {
        if (suspects->at[i].is_shared) {
            struct mpitime_suspect_sums *own = &suspects->at[i].sums;
            *own = *(struct mpitime_suspect_sums *)mpitime_by_key_find(&sums, own->key);
        }
    }
    if (status == 0 && analysis->section) {
        mpitime_suspects_name(suspects, &analysis->own, &analysis->section->names);
    }
    mpitime_by_key_free(&sums);
    return status;
}

int mpitime_waiting_blame(struct mpitime_analysis *analysis, double compute)
{
    struct mpitime_by_key debts = {.size = sizeof(struct debt), .merge = add_debts};
    struct mpitime_suspects suspects = {0};
    if (analysis->section) {
        mpitime_suspects_start(&suspects, analysis->result, compute);
    }
    charge(analysis, &debts, &suspects);
    int status = mpitime_by_key_reduce(&debts, analysis->comm);
    if (status == 0) {
        take_debts(analysis, &debts, &suspects);
        status = find_late(analysis, compute, &suspects.is_late);
    }
    status = status ? status : find_functions(analysis, &suspects);
    mpitime_by_key_free(&debts);
    mpitime_suspects_free(&suspects);
    return status;
}
