/* The table of regions: the heaviest that fit on a screen, with the rest folded. */
#include "opal/report/render.h"
#include "opal/util/display.h"
#include "opal/util/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ROWS = 24,
    MOST_STEPS = 6,
    MOST_CELLS = 7,
    LEAST_NAME = 24,  /* columns */
    MOST_INDENTS = 10 /* deeper rows stay there */
};

/* When not all rows fit, one below this share of the run is folded even if there is room. */
static const double least_share = 0.002;
static const double least_step_share = 0.02;

struct row {
    uint32_t path;  /* MPITIME_NONE for a fold */
    uint32_t depth; /* of nesting */
    uint32_t folded;
    bool of_steps;
    uint64_t calls; /* of a fold */
    double seconds; /* of a fold: the mean over all ranks */
};

struct table {
    const struct mpitime_result *result;
    const struct mpitime_tree *tree;
    const struct mpitime_figures *regions;
    uint32_t chosen[MOST_ROWS];
    size_t chosen_count;
    struct row rows[2 * MOST_ROWS + 1]; /* each chosen row, and the top, may have a fold */
    size_t row_count;
    size_t timed_ranks;
    bool many_ranks, any_bytes;
};

/* The steps inside MPI_Init and the teardown nest deeply, and what counts is where the time itself
 * was spent. So each is shown with its own time, directly below the call that it is part of. */
static bool is_step(const struct table *table, uint32_t path)
{
    const char *name = mpitime_tree_text(table->tree, path);
    return mpitime_tree_kind(table->tree, path) == MPITIME_KIND_RUNTIME &&
           table->tree->paths[path].parent != MPITIME_NONE &&
           strcmp(name, MPITIME_TEARDOWN_NAME) != 0 && strcmp(name, MPITIME_WAITING_NAME) != 0;
}

static uint32_t parent_of(const struct table *table, uint32_t path)
{
    do {
        path = table->tree->paths[path].parent;
    } while (path != MPITIME_NONE && is_step(table, path));
    return path;
}

static const struct mpitime_spread *time_of(const struct table *table, uint32_t path)
{
    return is_step(table, path) ? &table->regions[path].self : &table->regions[path].time;
}

static bool is_chosen(const struct table *table, uint32_t path)
{
    for (size_t i = 0; i < table->chosen_count; i++) {
        if (table->chosen[i] == path) {
            return true;
        }
    }
    return false;
}

/* Only the rank that reports can time it, and it stands for all. */
static bool is_teardown(const struct table *table, uint32_t path)
{
    const struct mpitime_tree *tree = table->tree;
    while (mpitime_tree_kind(tree, path) == MPITIME_KIND_RUNTIME &&
           tree->paths[path].parent != MPITIME_NONE) {
        if (strcmp(mpitime_tree_text(tree, path), MPITIME_TEARDOWN_NAME) == 0) {
            return true;
        }
        path = tree->paths[path].parent;
    }
    return false;
}

/* A region's time as a mean over all timed ranks, so that shares add up. */
static double mean_over_job(const struct table *table, uint32_t path)
{
    const struct mpitime_figures *figures = &table->regions[path];
    double mean = mpitime_whole_nanoseconds(time_of(table, path)->mean) / 1e9;
    return is_teardown(table, path)
               ? mean
               : mean * (double)figures->ranks / (double)MPITIME_MAX(table->timed_ranks, 1);
}

/* Heaviest first. Less than the nanosecond that a file keeps makes no difference. */
static int compare(const void *left, const void *right, double first, double second)
{
    if (mpitime_whole_nanoseconds(first) != mpitime_whole_nanoseconds(second)) {
        return first < second ? 1 : -1;
    }
    return *(const uint32_t *)left > *(const uint32_t *)right ? 1 : -1;
}

/* Rows are chosen by their slowest rank, so that what holds up one rank in thousands is shown. */
static int by_slowest_rank(const void *left, const void *right, void *table)
{
    return compare(left, right, time_of(table, *(const uint32_t *)left)->max,
                   time_of(table, *(const uint32_t *)right)->max);
}

static int by_share(const void *left, const void *right, void *table)
{
    return compare(left, right, mean_over_job(table, *(const uint32_t *)left),
                   mean_over_job(table, *(const uint32_t *)right));
}

/* Takes a path with those of its ancestors that are still missing, if all of them fit. */
static void choose(struct table *table, uint32_t path)
{
    uint32_t missing[MOST_ROWS];
    size_t count = 0;
    for (; path != MPITIME_NONE && !is_chosen(table, path); path = parent_of(table, path)) {
        if (table->chosen_count + count == MOST_ROWS) {
            return;
        }
        missing[count++] = path;
    }
    while (count > 0) {
        table->chosen[table->chosen_count++] = missing[--count];
    }
}

static int choose_rows(struct table *table)
{
    uint32_t count = table->tree->path_count;
    uint32_t *order = malloc(count * sizeof *order);
    if (!order) {
        return ENOMEM;
    }
    for (uint32_t path = 0; path < count; path++) {
        order[path] = path;
    }
    qsort_r(order, count, sizeof *order, by_slowest_rank, table);
    double wall = table->result->job.wall;
    uint32_t steps = 0;
    for (uint32_t path = 0; path < count; path++) {
        steps += is_step(table, path);
    }
    double least = count - steps > MOST_ROWS ? least_share * wall : 0;
    steps = 0;
    for (uint32_t i = 0; i < count && table->chosen_count < MOST_ROWS; i++) {
        if (is_step(table, order[i])) {
            if (time_of(table, order[i])->max >= least_step_share * wall && steps++ < MOST_STEPS) {
                choose(table, order[i]);
            }
            continue;
        }
        /* The user's own regions are what they came to see, however small. */
        if (table->regions[order[i]].time.max >= least ||
            mpitime_tree_kind(table->tree, order[i]) == MPITIME_KIND_USER) {
            choose(table, order[i]);
        }
    }
    free(order);
    qsort_r(table->chosen, table->chosen_count, sizeof *table->chosen, by_share, table);
    return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_ROWS */
static void lay_out(struct table *table, uint32_t parent, uint32_t depth)
{
    for (size_t i = 0; i < table->chosen_count; i++) {
        uint32_t path = table->chosen[i];
        if (parent_of(table, path) == parent) {
            table->rows[table->row_count++] = (struct row){.path = path, .depth = depth};
            table->any_bytes |= table->regions[path].bytes > 0;
            lay_out(table, path, depth + 1);
        }
    }
    struct row fold = {.path = MPITIME_NONE, .depth = depth};
    uint32_t last = MPITIME_NONE;
    for (uint32_t path = 0; path < table->tree->path_count; path++) {
        if (parent_of(table, path) == parent && !is_chosen(table, path)) {
            fold.of_steps = is_step(table, path) && (fold.of_steps || fold.folded == 0);
            fold.folded++;
            fold.calls += table->regions[path].calls;
            fold.seconds += mean_over_job(table, path);
            last = path;
        }
    }
    /* A fold of one would take the same line and say less, unless that one has rows of its own. */
    bool alone = fold.folded == 1;
    for (uint32_t path = last + 1; alone && path < table->tree->path_count; path++) {
        alone = parent_of(table, path) != last;
    }
    if (fold.folded > 0) {
        table->rows[table->row_count++] = alone ? (struct row){.path = last, .depth = depth} : fold;
    }
}

struct line {
    size_t indent;
    const char *name;
    char words[2][64]; /* a made-up name, and a note in brackets */
    struct mpitime_word cells[MOST_CELLS];
};

static void note_of(const struct table *table, uint32_t path, char *note, size_t size)
{
    const struct mpitime_figures *figures = &table->regions[path];
    struct mpitime_efficiency efficiency = mpitime_work_efficiency(&figures->work);
    double per_rank = figures->thread_time / (double)MPITIME_MAX(figures->ranks, 1);
    int ranks = table->result->job.ranks;
    if (figures->ranks < table->timed_ranks && !is_teardown(table, path)) {
        snprintf(note, size, " (%" PRIu64 " of %d ranks)", figures->ranks, ranks);
    } else if (per_rank > 1.01 * figures->time.mean + 1e-8) {
        snprintf(note, size, " (thread time %s)", mpitime_word_seconds(per_rank).text);
    } else if (table->many_ranks && mpitime_is_measured(efficiency.parallel) &&
               figures->time.max >= least_share * table->result->job.wall) {
        snprintf(note, size, " (efficiency %s)", mpitime_word_percent(efficiency.parallel).text);
    }
}

enum cell {
    CALLS,
    TIME,
    SECOND, /* the least time; for one rank, self time */
    THIRD,  /* the most time; for one rank, the shortest call */
    FOURTH, /* the slowest rank; for one rank, the longest call */
    SENT,
    SHARE
};

static void fill_line(const struct table *table, const struct row *row, struct line *line)
{
    double seconds = row->seconds;
    *line = (struct line){.indent = 2 * (size_t)MPITIME_MIN(row->depth, MOST_INDENTS)};
    if (row->path == MPITIME_NONE) {
        snprintf(line->words[0], sizeof line->words[0], "%u smaller %s%s", row->folded,
                 row->of_steps ? "step" : "region", row->folded == 1 ? "" : "s");
        line->name = line->words[0];
        line->cells[CALLS] = row->of_steps ? line->cells[CALLS] : mpitime_word_count(row->calls);
    } else {
        const struct mpitime_figures *figures = &table->regions[row->path];
        bool many = table->many_ranks;
        const struct mpitime_spread *time = time_of(table, row->path);
        seconds = time->mean;
        line->name = mpitime_tree_text(table->tree, row->path);
        line->name = *line->name ? line->name : "\"\"";
        note_of(table, row->path, line->words[1], sizeof line->words[1]);
        line->cells[CALLS] = mpitime_word_count(figures->calls);
        line->cells[SECOND] = mpitime_word_seconds(many ? time->min : figures->self.mean);
        line->cells[THIRD] = mpitime_word_seconds(many ? time->max : figures->shortest);
        line->cells[FOURTH] = mpitime_word_seconds(figures->longest);
        if (many) {
            snprintf(line->cells[FOURTH].text, sizeof line->cells[FOURTH].text, "rank %d",
                     time->max_rank);
        }
        if (figures->bytes > 0) {
            line->cells[SENT] = mpitime_word_bytes(figures->bytes);
        }
    }
    line->cells[TIME] = mpitime_word_seconds(seconds);
    if (table->result->job.wall > 0) {
        line->cells[SHARE] = mpitime_word_percent(
            (row->path == MPITIME_NONE ? seconds : mean_over_job(table, row->path)) /
            table->result->job.wall);
    }
}

/* `widths` has one for each cell, which is 0 to leave it out, and then one for the name. */
static void print_line(struct mpitime_buffer *out, const struct line *line, const size_t *widths)
{
    size_t room = widths[MOST_CELLS] - line->indent;
    const char *note = line->words[1];
    bool beside = mpitime_display_width(line->name) + strlen(note) <= room;
    mpitime_buffer_repeat(out, ' ', 2 + line->indent);
    size_t used = mpitime_display_text(out, line->name, room);
    mpitime_buffer_printf(out, "%-*s", (int)(room - used), beside ? note : "");
    for (size_t cell = 0; cell < MOST_CELLS; cell++) {
        if (widths[cell] > 0) {
            mpitime_buffer_printf(out, "%*s", (int)widths[cell], line->cells[cell].text);
        }
    }
    mpitime_buffer_text(out, "\n");
    if (!beside && *note) {
        mpitime_buffer_printf(out, "%*s%s\n", (int)line->indent + 3, "", note);
    }
}

static void print_table(struct mpitime_buffer *out, const struct table *table)
{
    static const struct line headings[] = {
        {.name = "region",
         .cells = {{"calls"}, {"total"}, {"self"}, {"shortest"}, {"longest"}, {"sent"}, {"share"}}},
        {.name = "region",
         .cells = {{"calls"}, {"mean"}, {"min"}, {"max"}, {"slowest"}, {"sent"}, {"share"}}},
    };
    size_t widths[MOST_CELLS + 1] = {[MOST_CELLS] = LEAST_NAME};
    struct line line = headings[table->many_ranks];
    for (size_t i = 0; i <= table->row_count; i++) {
        if (i > 0) {
            fill_line(table, &table->rows[i - 1], &line);
        }
        for (size_t cell = 0; cell < MOST_CELLS; cell++) {
            widths[cell] = MPITIME_MAX(widths[cell], strlen(line.cells[cell].text) + 2);
        }
        size_t name = line.indent + mpitime_display_width(line.name) + strlen(line.words[1]);
        widths[MOST_CELLS] = MPITIME_MAX(widths[MOST_CELLS], name);
    }
    widths[SENT] = table->any_bytes ? widths[SENT] : 0;
    size_t taken = 2;
    for (size_t cell = 0; cell < MOST_CELLS; cell++) {
        taken += widths[cell];
    }
    size_t room = MPITIME_MAX(taken < MPITIME_COLUMNS ? MPITIME_COLUMNS - taken : 0,
                              2 * (size_t)MOST_INDENTS + 8);
    widths[MOST_CELLS] = MPITIME_MIN(widths[MOST_CELLS], room);

    mpitime_buffer_text(out, "\n");
    print_line(out, &headings[table->many_ranks], widths);
    for (size_t i = 0; i < table->row_count; i++) {
        fill_line(table, &table->rows[i], &line);
        print_line(out, &line, widths);
    }
}

void mpitime_render_table(struct mpitime_buffer *out, const struct mpitime_result *result)
{
    struct table table = {.result = result,
                          .tree = &result->profile.tree,
                          .regions = result->profile.regions.at,
                          .many_ranks = result->job.ranks > 1};
    if (table.tree->path_count == 0) {
        return;
    }
    for (size_t i = 0; i < result->rank_count; i++) {
        table.timed_ranks += *result->ranks[i].timer != '\0';
    }
    if (choose_rows(&table) != 0) {
        mpitime_buffer_text(out, "\nThere is no memory for the table of regions.\n");
        return;
    }
    lay_out(&table, MPITIME_NONE, 0);
    print_table(out, &table);
}
