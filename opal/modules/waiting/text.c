/* What the text says of waiting and transfer: the verdict, the phases and the advice. */
#include "opal/modules/cpu_time/section.h"
#include "opal/modules/waiting/section.h"
#include "opal/report/places.h"
#include "opal/report/render.h"
#include "opal/util/display.h"
#include "opal/util/number.h"

enum {
    NAME_COLUMNS = 40,
    MOST_RANGES = 4
};

/* Shares of the span: for a row, and for a sentence. */
static const double least_shown = 0.01, least_named = 0.05;

/* One size of message is named if it has this share of the transfer. */
static const double most_of_it = 0.7;

/* If a small message takes longer than these seconds, its size is not the reason. */
static const double slowest_small = 200e-6;

/* A single rank has nobody to wait for, and the text leaves its time in MPI whole. */
static struct mpitime_split split_of(const struct mpitime_result *result)
{
    struct mpitime_split split = mpitime_waiting_split(result);
    split.is_measured &= result->job.ranks > 1;
    return split;
}

struct culprit {
    const struct mpitime_cause *cause; /* null after the last */
    const uint32_t *ranks;
};

static struct culprit culprit_at(const struct mpitime_result *result, size_t number)
{
    const struct mpitime_waiting *waiting = mpitime_waiting_of(result);
    const struct mpitime_cause *causes = (const void *)waiting->causes.data;
    const uint32_t *ranks = (const void *)waiting->culprits.data;
    if (number >= waiting->causes.length / sizeof *causes) {
        return (struct culprit){0};
    }
    for (size_t i = 0; i < number; i++) {
        ranks += causes[i].rank_count;
    }
    return (struct culprit){&causes[number], ranks};
}

static void add_ranks(struct mpitime_buffer *out, struct culprit culprit)
{
    mpitime_render_ranks(out, culprit.ranks, culprit.cause->rank_count, MOST_RANGES);
}

static void add_place(struct mpitime_buffer *out, const char *lead,
                      const struct mpitime_cause *cause)
{
    mpitime_buffer_text(out, *cause->in.name ? lead : "");
    if (cause->is_region) {
        mpitime_buffer_text(out, "'");
        mpitime_display_text(out, cause->in.name, NAME_COLUMNS);
        mpitime_buffer_text(out, "'");
    } else if (*cause->in.name) {
        mpitime_function_print_fields(out, &cause->in, cause->line);
    }
}

static void add_host(struct mpitime_buffer *out, const struct mpitime_result *result,
                     struct culprit culprit)
{
    uint32_t first = culprit.ranks[0];
    uint32_t last = culprit.ranks[culprit.cause->rank_count - 1];
    if (first < result->rank_count && last < result->rank_count) {
        mpitime_display_text(out, result->ranks[first].host, NAME_COLUMNS);
        bool is_one = strcmp(result->ranks[first].host, result->ranks[last].host) == 0;
        mpitime_buffer_text(out, is_one ? "" : " and other nodes");
    }
}

static void add_cause(struct mpitime_buffer *out, const struct mpitime_result *result,
                      struct culprit culprit)
{
    const struct mpitime_cause *cause = culprit.cause;
    const char *ending = cause->rank_count == 1 ? "s" : "";
    struct mpitime_word extra = mpitime_word_seconds(MPITIME_MAX(cause->extra, 0));
    if (!mpitime_is_measured(cause->extra)) {
        mpitime_buffer_text(out, "for ranks that are late in turn");
        add_place(out, ", in ", cause);
        mpitime_buffer_text(out, cause->kind == MPITIME_CAUSE_IO ? ", in file I/O" : "");
        return;
    }
    mpitime_buffer_text(out, "for ");
    add_ranks(out, culprit);
    if (cause->kind == MPITIME_CAUSE_IO) {
        mpitime_buffer_printf(out, ", which spend%s %s more than the others on file I/O", ending,
                              extra.text);
    } else if (cause->kind == MPITIME_CAUSE_BUSY) {
        mpitime_buffer_printf(out, ", which lack%s a CPU for %s more than the others", ending,
                              extra.text);
    } else if (cause->kind == MPITIME_CAUSE_BLOCKED) {
        mpitime_buffer_printf(out, ", which %s blocked outside MPI for %s longer than the others",
                              *ending ? "is" : "are", extra.text);
    } else if (cause->kind == MPITIME_CAUSE_NODE) {
        mpitime_buffer_text(out, ": all ranks on ");
        add_host(out, result, culprit);
        mpitime_buffer_printf(out, " compute for %s longer, in no one function", extra.text);
    } else if (cause->kind == MPITIME_CAUSE_SERIAL) {
        mpitime_buffer_printf(out, ", which alone spends %s", extra.text);
    } else if (*cause->in.name) {
        mpitime_buffer_printf(out, ", which spend%s %s more than the others", ending, extra.text);
    } else if (cause->extra >= cause->costs / 2) {
        mpitime_buffer_printf(out, ", which compute%s for %s longer than the others", ending,
                              extra.text);
    }
    add_place(out, " in ", cause);
}

/* Transfer, with the waiting that it causes. Times are means over the ranks. */
struct traffic {
    double seconds, waiting;
    enum {
        MIXED,
        SMALL,
        LARGE,
        POLLS
    } kind;
    uint64_t calls; /* of that kind, a rank */
    double each;
};

static const struct {
    const char *name, *remedy;
} kinds[] = {[SMALL] = {"many small messages",
                        "Send fewer and larger messages, or call collectives less often"},
             [LARGE] = {"large messages", "Send less data, or compute while it travels"},
             [POLLS] = {"polling", "Poll less often, with more work between the calls"}};

/* A program that polls between small pieces of work pays for the polls, not for its messages. */
static void look_for_polls(const struct mpitime_result *result, struct mpitime_split split,
                           double ranks, struct traffic *traffic)
{
    const struct mpitime_profile *profile = &result->profile;
    double seconds = 0;
    uint64_t calls = 0;
    for (uint32_t path = 0; path < profile->tree.path_count; path++) {
        const char *name = mpitime_tree_text(&profile->tree, path);
        if (mpitime_tree_kind(&profile->tree, path) == MPITIME_KIND_MPI &&
            (strncmp(name, "MPI_Test", strlen("MPI_Test")) == 0 ||
             strcmp(name, "MPI_Iprobe") == 0 || strcmp(name, "MPI_Improbe") == 0)) {
            seconds += profile->regions.at[path].thread_time / ranks;
            calls += profile->regions.at[path].calls / (uint64_t)ranks;
        }
    }
    double not_waiting = MPITIME_MIN(seconds - split.wait, split.transfer); /* at least */
    if (calls / 10 > traffic->calls && not_waiting > split.transfer / 2) {
        *traffic =
            (struct traffic){not_waiting, traffic->waiting, POLLS, calls, seconds / (double)calls};
    }
}

static struct traffic traffic_of(const struct mpitime_result *result, struct mpitime_split split)
{
    const struct mpitime_waiting *waiting = mpitime_waiting_of(result);
    const struct mpitime_waiting_totals *totals = &waiting->totals;
    size_t ranks = MPITIME_MAX(waiting->ranks.length / sizeof(struct mpitime_rank_waiting), 1);
    size_t size = totals->transfer[1] > totals->transfer[0];
    struct traffic traffic = {
        .waiting = MPITIME_MIN(totals->passed_transfer / (double)ranks, split.wait),
        .calls = totals->calls[size] / ranks,
        .each = totals->transfer[size] / (double)MPITIME_MAX(totals->calls[size], 1)};
    if (mpitime_cpu_time_worst(result)) { /* a rank that seems busy in MPI may only lack a CPU */
        traffic.waiting = 0;
    }
    traffic.seconds = split.transfer + traffic.waiting;
    if (totals->transfer[size] >= most_of_it * (totals->transfer[0] + totals->transfer[1])) {
        traffic.kind = size ? LARGE : traffic.each <= slowest_small ? SMALL : MIXED;
    }
    if (traffic.kind == SMALL) {
        look_for_polls(result, split, (double)ranks, &traffic);
    }
    return traffic;
}

static void add_waiting(struct mpitime_buffer *out, const struct mpitime_result *result,
                        struct mpitime_split split, const struct traffic *traffic)
{
    struct culprit culprit = culprit_at(result, 0);
    double seconds = split.wait + split.idle;
    mpitime_buffer_printf(out, " %s of the time is waiting",
                          mpitime_word_percent(seconds / split.span).text);
    if (traffic->waiting > (culprit.cause ? culprit.cause->costs : seconds / 2)) {
        mpitime_buffer_text(out, ", mostly for ranks that are busy with other messages");
    } else if (culprit.cause) {
        mpitime_buffer_text(out, culprit.cause->costs >= seconds / 2 ? ", mostly "
                                                                     : ". The largest part is ");
        add_cause(out, result, culprit);
    } else {
        mpitime_buffer_text(out, ", but the evidence points to no rank");
    }
    mpitime_buffer_text(out, ".");
}

static void add_transfer(struct mpitime_buffer *out, struct mpitime_split split,
                         const struct traffic *traffic)
{
    mpitime_buffer_printf(out, " %s of the time is transfer",
                          mpitime_word_percent(split.transfer / split.span).text);
    if (traffic->kind != MIXED) {
        mpitime_buffer_printf(out, ", mostly of %s: %s calls a rank, of %s each",
                              kinds[traffic->kind].name, mpitime_word_count(traffic->calls).text,
                              mpitime_word_seconds(traffic->each).text);
    }
    mpitime_buffer_text(out, ".");
}

/* Where the ranks lack CPUs or do file I/O, the verdict has begun with that. */
static bool has_other_cause(const struct mpitime_result *result)
{
    struct mpitime_buffer text = {0};
    bool any = mpitime_render_part(&text, result, MPITIME_TEXT_CAUSE);
    mpitime_buffer_free(&text);
    return any;
}

void mpitime_waiting_print_loss(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct mpitime_split split = split_of(result);
    if (!split.is_measured || split.not_split > split.wait + split.idle + split.transfer) {
        return;
    }
    struct traffic traffic = traffic_of(result, split);
    const struct mpitime_cause *cause = culprit_at(result, 0).cause;
    double waiting = split.wait + split.idle;
    bool is_second = has_other_cause(result);
    bool tells_waiting =
        is_second ? cause && cause->kind != MPITIME_CAUSE_IO && cause->kind != MPITIME_CAUSE_BUSY
                  : waiting >= MPITIME_MIN(least_named * split.span, split.transfer);
    bool tells_transfer =
        !is_second && split.transfer > MPITIME_MIN(least_named * split.span, waiting);
    bool waiting_leads = waiting - traffic.waiting >= traffic.seconds;
    if (tells_waiting && waiting_leads) {
        add_waiting(out, result, split, &traffic);
    }
    if (tells_transfer) {
        add_transfer(out, split, &traffic);
    }
    if (tells_waiting && !waiting_leads) {
        add_waiting(out, result, split, &traffic);
    }
}

void mpitime_waiting_print_phases(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct mpitime_split split = split_of(result);
    if (!split.is_measured || split.not_split > 9 * (split.wait + split.transfer)) {
        return;
    }
    mpitime_render_phase(out, &result->job, "waiting", split.wait);
    mpitime_render_phase(out, &result->job, "transfer", split.transfer);
    if (split.not_split >= least_shown * split.span) {
        mpitime_render_phase(out, &result->job, "other MPI", split.not_split);
    }
    if (split.idle >= least_shown * split.span) {
        mpitime_buffer_printf(out, "    ranks that end early also wait for %s of the shutdown\n",
                              mpitime_word_seconds(split.idle).text);
    }
    const struct mpitime_waiting_totals *totals = &mpitime_waiting_of(result)->totals;
    if (totals->is_estimated && split.wait + split.transfer >= least_shown * split.span) {
        mpitime_buffer_printf(out,
                              "    waiting and transfer are told apart by a sample of %s calls\n",
                              mpitime_word_count(totals->sampled).text);
    }
}

void mpitime_waiting_print_factors(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct mpitime_split split = mpitime_waiting_split(result);
    if (mpitime_is_measured(split.serialization)) {
        mpitime_buffer_printf(out, "serialization %s x transfer %s",
                              mpitime_word_percent(split.serialization).text,
                              mpitime_word_percent(split.transfer_efficiency).text);
    }
}

/* File I/O has its own advice, and so has a lack of CPUs whose cause is known. */
static void advise_on(struct mpitime_result *result, struct culprit culprit)
{
    const struct mpitime_cause *cause = culprit.cause;
    struct mpitime_buffer text = {0};
    if (cause->kind == MPITIME_CAUSE_WORK) {
        mpitime_buffer_text(&text, "Move work from ");
        add_ranks(&text, culprit);
        mpitime_buffer_text(&text, " to the others");
        add_place(&text, ", above all that of ", cause);
        mpitime_buffer_text(&text, ". Divide the domain or the tasks evenly, or turn on the "
                                   "program's load balancing.");
    } else if (cause->kind == MPITIME_CAUSE_SERIAL) {
        add_place(&text, "Share out the work of ", cause);
        mpitime_buffer_text(&text, ", which ");
        add_ranks(&text, culprit);
        mpitime_buffer_text(&text, " does alone while others wait.");
    } else if (cause->kind == MPITIME_CAUSE_NODE) {
        mpitime_buffer_text(&text, "Run without ");
        add_host(&text, result, culprit);
        mpitime_buffer_text(&text, ". If the same ranks are late again, they have more work; if "
                                   "not, the node is slow.");
    } else if (cause->kind == MPITIME_CAUSE_BLOCKED) {
        mpitime_buffer_text(&text, "Find what blocks ");
        add_ranks(&text, culprit);
        mpitime_buffer_text(&text, ": a sleep, another thread, a device or paging. --locks shows "
                                   "the waits for threads.");
    } else if (cause->kind == MPITIME_CAUSE_TURN) {
        mpitime_buffer_text(&text, "Even out the work");
        add_place(&text, " of ", cause);
        mpitime_buffer_text(&text,
                            " within each step, or let ranks wait for each other less often.");
        mpitime_buffer_text(&text, !*cause->in.name && mpitime_functions_of(result)
                                       ? " --sample-rate 1000 may name the function."
                                       : "");
    } else if (cause->kind == MPITIME_CAUSE_BUSY && !mpitime_cpu_time_worst(result)) {
        mpitime_buffer_text(&text, "Give ");
        add_ranks(&text, culprit);
        mpitime_buffer_text(&text, " CPUs that nothing else uses.");
    }
    mpitime_advice_offer(result, &text, text.length > 0 ? cause->costs : 0);
}

void mpitime_waiting_advise(struct mpitime_result *result)
{
    struct mpitime_split split = split_of(result);
    if (!split.is_measured) {
        return;
    }
    for (size_t i = 0; culprit_at(result, i).cause; i++) {
        advise_on(result, culprit_at(result, i));
    }
    struct traffic traffic = traffic_of(result, split);
    if (traffic.kind != MIXED && traffic.seconds >= least_named * split.span &&
        !mpitime_cpu_time_worst(result)) {
        struct mpitime_buffer text = {0};
        mpitime_buffer_printf(&text, "%s. The table of MPI calls shows where.",
                              kinds[traffic.kind].remedy);
        mpitime_advice_offer(result, &text, traffic.seconds);
    }
}
