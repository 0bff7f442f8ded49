/* The exact text and JSON of made-up jobs. MPITIME_TEST_REFRESH=1 rewrites the expected files. */
#include "test/unit/support/profiles.h"

static struct mpitime_result result;
static struct mpitime_profile ranks[4];

static struct mpitime_figures *add_leaf(int rank, const char *path, uint64_t calls, double time)
{
    return add_region(&ranks[rank], path, figures_of_rank(rank, calls, time, time));
}

static void add_send(int rank, const char *path, uint64_t calls, double time, uint64_t bytes)
{
    struct mpitime_figures figures = figures_of_rank(rank, calls, time, time);
    figures.bytes = bytes;
    add_region(&ranks[rank], path, figures);
}

static void collect(void)
{
    merge_profiles(&result.profile, ranks, result.rank_count, MPITIME_MOST_PATHS);
    assert_int_equal(mpitime_result_summarize(&result), 0);
}

/* A program without MPI has no phases. */
static void start_serial(double wall)
{
    start_job(&result, 1, (double[]){MPITIME_UNMEASURED}, 0);
    result.job.mpi[0] = '\0';
    result.ranks[0].wall = wall;
    result.ranks[0].clock_cost = 25e-6;
    MPITIME_COPY_TEXT(result.ranks[0].timer, "tsc");
}

#define assert_text(name) assert_expected(name ".txt", rendered(mpitime_render_text, &result))
#define assert_json(name) assert_expected(name ".json", rendered(mpitime_render_json, &result))

TEST(an_imbalanced_job)
{
    static const double compute[] = {6, 4, 9.5, 4.5};
    start_job(&result, 4, compute, 10);
    mpitime_strings_split(&result.labels, "commit=1a2b3c, mesh=fine");
    mpitime_strings_split(&result.parameters, "enable=1, output=heat.json");
    for (int rank = 0; rank < 4; rank++) {
        add_leaf(rank, "MPI_Init", 1, 0.48);
        add_region(&ranks[rank], "solve", figures_of_rank(rank, 1, 9, 0))->work =
            mpitime_work_of(compute[rank] - 0.9, 9);
        add_leaf(rank, "solve/stencil", 500, compute[rank] - 0.9);
        add_send(rank, "solve/MPI_Allreduce", 500, 9.9 - compute[rank], 4000);
        add_send(rank, "MPI_Allreduce", 1, 0.1, 8);
        add_leaf(rank, "MPI_Finalize", 1, 0);
    }
    add_leaf(1, "checkpoint", 2, 0.8)->work = mpitime_work_of(0.8, 0.8);
    collect();
    mpitime_result_add_teardown(&result, 0.002, 0.048);
    mpitime_result_add_launch(&result, 10.75, 10.8);
    assert_text("imbalance");
    assert_json("imbalance");
    assert_string_equal(
        rendered(mpitime_render_line, &result),
        "mpitime: ./heat 4096    4 ranks on 2 nodes    10.8 s    parallel efficiency 60%\n");
}

TEST(a_short_job_that_mostly_communicates_and_was_paused)
{
    start_job(&result, 2, (double[]){0.1, 0.1}, 0.4);
    for (int rank = 0; rank < 2; rank++) {
        add_leaf(rank, "MPI_Init", 1, 0.48);
        add_send(rank, "MPI_Alltoall", 60000, 0.25, 1500000000);
        add_leaf(rank, "MPI_Barrier", 1, 0.05);
        result.ranks[rank].phases[MPITIME_PHASE_PAUSED] = 0.1;
        result.ranks[rank].wall = 1;
    }
    collect();
    assert_text("communication");
}

TEST(small_rows_are_folded)
{
    start_job(&result, 2, (double[]){9.9, 9.9}, 10);
    for (int rank = 0; rank < 2; rank++) {
        add_region(&ranks[rank], "solve", figures_of_rank(rank, 1, 9, 0.8));
        for (int i = 1; i <= 40; i++) {
            add_leaf(rank, numbered("solve/kernel ", i), 10, 0.01 * i);
        }
        add_leaf(rank, "MPI_Bcast", 1, 0.001);
        add_leaf(rank, "MPI_Barrier", 2, 0.099);
    }
    collect();
    assert_text("folded");
}

TEST(a_serial_program_with_threads_and_a_warning)
{
    start_serial(2.5);
    add_region(&ranks[0], "read", figures_of_rank(0, 1, 0.5, 0.125));
    add_leaf(0, "read/parse", 3, 0.375);
    struct mpitime_figures *kernel = add_leaf(0, "kernel", 8, 1);
    kernel->thread_time = 7.5;
    kernel->shortest = 0.5;
    kernel->longest = 1;
    mpitime_strings_add(&result.warnings,
                        "A warning that is too long for one line is broken between its words, and "
                        "goes on below its own start.");
    collect();
    assert_text("serial");
    assert_json("serial");
}

TEST(a_job_with_ranks_that_could_not_be_timed)
{
    start_job(&result, 4, (double[]){8, MPITIME_UNMEASURED, 6, MPITIME_UNMEASURED}, 10);
    add_leaf(0, "MPI_Wait", 10, 2);
    add_leaf(2, "MPI_Wait", 10, 4);
    mpitime_strings_add(&result.warnings, "Not timed: timer tsc does not advance.");
    collect();
    assert_text("unmeasured");
    assert_json("unmeasured");
}

TEST(a_result_with_nothing_in_it)
{
    mpitime_result_start(&result);
    assert_int_equal(mpitime_result_summarize(&result), 0);
    assert_json("empty");
}

TEST(a_job_that_ended_early)
{
    mpitime_result_start(&result);
    MPITIME_COPY_TEXT(result.job.mpi, "Open MPI 4.1.4");
    mpitime_strings_add(&result.command, "./heat");
    result.job.ranks = 4;
    result.job.complete = false;
    mpitime_result_add_launch(&result, 1, 3);
    assert_text("incomplete");
    assert_string_equal(rendered(mpitime_render_line, &result),
                        "mpitime: ./heat    4 ranks    3.00 s    incomplete\n");
}

TEST(names_that_could_harm_a_terminal_or_a_parser)
{
    static const char *const names[] = {"\033[2Jclear\a", "\"quoted\" \\ %s", "two\nlines\t",
                                        "bad \xff\xc3",   "Größe 格子",       ""};
    start_serial(30);
    for (size_t i = 0; i < MPITIME_COUNT(names); i++) {
        add_leaf(0, names[i], 1, (double)(7 - i));
    }
    add_leaf(0, repeated("long ", 40), 1, 1);
    mpitime_strings_add(&result.command, "it's \"\r\"");
    mpitime_strings_add(&result.labels, "\"key\"=\x7f=");
    collect();
    assert_text("names");
    assert_json("names");
}

/* The runner fails any test that raises one, so these have only to get through. */
TEST(no_floating_point_exception_comes_of_zeros_or_unmeasured_figures)
{
    static const double figures[] = {MPITIME_UNMEASURED, 0, 1};
    static mpitime_renderer *const renderers[] = {mpitime_render_text, mpitime_render_line,
                                                  mpitime_render_json};
    add_leaf(0, "instant", 1, 0)->work = mpitime_work_of(0, 0);
    add_region(&ranks[0], "MPI_Wait", (struct mpitime_figures){0});
    for (size_t variant = 0; variant < (size_t)3 * 3 * 3 * 2 * 2; variant++) {
        double compute = figures[variant % 3];
        start_job(&result, 2, (double[]){compute, compute}, MPITIME_MAX(compute, 0));
        result.rank_count = variant / 3 % 3;
        collect();
        mpitime_result_add_teardown(&result, 0, 0);
        mpitime_result_add_launch(&result, 0, 0);
        result.job.wall = figures[variant / 9 % 3];
        result.job.complete = variant / 27 % 2;
        MPITIME_COPY_TEXT(result.job.mpi, variant / 54 ? "" : "MPICH");
        for (size_t i = 0; i < MPITIME_COUNT(renderers); i++) {
            assert_contains(rendered(renderers[i], &result), "mpitime");
        }
        mpitime_result_free(&result);
    }
}
