/* A job's own figures, and a result's trip to the supervising command. */
#include "test/unit/support/profiles.h"

static struct mpitime_result result;

static void make_four_ranks(void)
{
    struct mpitime_profile ranks[4] = {0};
    start_job(&result, 4, (double[]){8, 6, 6, 4}, 10);
    for (int rank = 0; rank < 4; rank++) {
        double waited = 0.1 * rank;
        add_region(&ranks[rank], "solve", figures_of_rank(rank, 1, 9, 8));
        add_region(&ranks[rank], "solve/MPI_Wait", figures_of_rank(rank, 5, 1, 1));
        add_region(&ranks[rank], "MPI_Wait", figures_of_rank(rank, 1, 1, 1));
        add_region(&ranks[rank], "MPI_Finalize", figures_of_rank(rank, 1, waited, waited));
        result.ranks[rank].phases[MPITIME_PHASE_SHUTDOWN] = waited;
        result.ranks[rank].wall += waited;
    }
    merge_profiles(&result.profile, ranks, 4, MPITIME_MOST_PATHS);
    assert_int_equal(mpitime_result_summarize(&result), 0);
}

TEST(work_of_8_6_6_4_in_10_gives_75_80_and_60_percent)
{
    make_four_ranks();
    struct mpitime_efficiency efficiency = mpitime_work_efficiency(&result.job.work);
    assert_close(efficiency.load_balance, 0.75);
    assert_close(efficiency.communication, 0.80);
    assert_close(efficiency.parallel, 0.60);
}

TEST(efficiency_is_of_the_longest_span)
{
    start_job(&result, 2, (double[]){4, 2}, 5);
    result.ranks[1].phases[MPITIME_PHASE_MPI] = 6;
    mpitime_result_summarize(&result);
    assert_close(mpitime_work_efficiency(&result.job.work).communication, 0.5);
}

TEST(phases_are_means_and_the_wall_time_is_the_longest)
{
    make_four_ranks();
    assert_int_equal(result.job.ranks, 4);
    assert_int_equal(result.job.nodes, 2);
    assert_string_equal(result.job.timer, "tsc");
    assert_close(result.job.wall, 10.8);
    assert_close(result.job.phases[MPITIME_PHASE_STARTUP], 0.5);
    assert_close(result.job.phases[MPITIME_PHASE_COMPUTE], 6);
    assert_close(result.job.phases[MPITIME_PHASE_MPI], 4);
    assert_false(mpitime_is_measured(result.job.phases[MPITIME_PHASE_LAUNCH]));
    assert_false(mpitime_is_measured(result.job.phases[MPITIME_PHASE_SHUTDOWN]));
}

TEST(an_untimed_rank_is_left_out_of_means_and_leaves_efficiency_unmeasured)
{
    start_job(&result, 3, (double[]){8, MPITIME_UNMEASURED, 6}, 10);
    MPITIME_COPY_TEXT(result.ranks[2].timer, "posix");
    mpitime_result_summarize(&result);
    assert_close(result.job.phases[MPITIME_PHASE_COMPUTE], 7);
    assert_false(mpitime_is_measured(mpitime_work_efficiency(&result.job.work).parallel));
    assert_string_equal(result.job.timer, "tsc,posix");
    mpitime_result_add_teardown(&result, 1, 1);
    assert_false(mpitime_is_measured(result.ranks[1].phases[MPITIME_PHASE_SHUTDOWN]));
}

TEST(teardown_lengthens_every_rank_and_mpi_finalize)
{
    make_four_ranks();
    mpitime_result_add_teardown(&result, 0.01, 0.04);
    assert_close(result.job.wall, 10.85);
    assert_close(result.ranks[1].wall, 10.65);
    assert_close(result.job.phases[MPITIME_PHASE_SHUTDOWN], 0.15 + 0.05);
    assert_close(result.job.report_cost, 0.01);

    const struct mpitime_figures *finalize = region_in(&result.profile, "MPI_Finalize");
    assert_close(finalize->time.min, 0.04);
    assert_close(finalize->time.mean, 0.19);
    assert_close(finalize->time.max, 0.34);
    assert_close(finalize->self.mean, 0.15);
    assert_close(finalize->thread_time, 0.76);
    assert_int_equal(result.profile.tree.path_count, 5);
    assert_int_equal(mpitime_tree_kind(&result.profile.tree, 4), MPITIME_KIND_RUNTIME);
    assert_close(result.profile.regions.at[4].time.mean, 0.04);
}

TEST(with_the_launch_the_phases_add_up_to_the_wall_time)
{
    make_four_ranks();
    mpitime_result_add_teardown(&result, 0.01, 0.04); /* the mean life is now 10.7 s */
    mpitime_result_add_launch(&result, 11, 11.25);
    assert_close(result.job.phases[MPITIME_PHASE_LAUNCH], 0.3);
    assert_close(result.job.phases[MPITIME_PHASE_SHUTDOWN], 0.45);
    assert_close(result.job.wall, 11.25);
    double sum = 0;
    for (int phase = 0; phase < MPITIME_PHASE_COUNT; phase++) {
        sum += result.job.phases[phase];
    }
    assert_close(sum, 11.25);
}

TEST(clocks_that_contradict_each_other_leave_the_launch_unmeasured)
{
    make_four_ranks();
    mpitime_result_add_launch(&result, 5, 12); /* younger than its ranks */
    mpitime_result_add_launch(&result, 13, 12);
    assert_false(mpitime_is_measured(result.job.phases[MPITIME_PHASE_LAUNCH]));
    assert_close(result.job.wall, 12);
}

static struct mpitime_buffer packed_four_ranks(void)
{
    struct mpitime_buffer packed = {0};
    make_four_ranks();
    mpitime_strings_add(&result.warnings, "A warning.");
    mpitime_strings_add(&result.parameters, "report=line");
    mpitime_strings_add(&result.labels, "commit=1a2b3c");
    assert_int_equal(mpitime_result_pack(&result, &packed), 0);
    return packed;
}

TEST(a_result_survives_packing)
{
    struct mpitime_buffer packed = packed_four_ranks();
    struct mpitime_buffer before = {0};
    struct mpitime_result copy;
    mpitime_render_json(&before, &result);
    mpitime_result_free(&result);
    assert_int_equal(
        mpitime_result_unpack(&copy, (struct mpitime_block){packed.data, packed.length}), 0);
    memset(packed.data, 0, packed.length);
    assert_string_equal(rendered(mpitime_render_json, &copy), mpitime_buffer_string(&before));
    assert_int_equal(total_in(&copy.profile, "MPI_Wait")->calls, 24);
    assert_string_equal(mpitime_result_parameter(&copy, "report"), "line");
    assert_string_equal(mpitime_result_parameter(&copy, "rep"), "");
}

TEST(an_empty_result_survives_packing)
{
    struct mpitime_buffer packed = {0};
    struct mpitime_result copy;
    mpitime_result_start(&result);
    assert_int_equal(mpitime_result_pack(&result, &packed), 0);
    assert_int_equal(
        mpitime_result_unpack(&copy, (struct mpitime_block){packed.data, packed.length}), 0);
    assert_int_equal(copy.rank_count + copy.profile.tree.path_count, 0);
    assert_false(mpitime_is_measured(copy.job.wall));
}

TEST(a_result_cut_short_anywhere_is_refused)
{
    struct mpitime_buffer packed = packed_four_ranks();
    for (size_t length = 0; length < packed.length; length++) {
        struct mpitime_result copy;
        assert_int_equal(mpitime_result_unpack(&copy, (struct mpitime_block){packed.data, length}),
                         EBADMSG);
        mpitime_result_free(&copy);
    }
}

TEST(a_packed_tree_that_points_outside_itself_is_refused)
{
    static const struct mpitime_path bad_paths[] = {{.parent = 0}, {MPITIME_NONE, .name = 1}};
    for (size_t i = 0; i < MPITIME_COUNT(bad_paths); i++) {
        struct mpitime_tree tree = {0};
        struct mpitime_buffer packed = {0};
        mpitime_tree_add(&tree, MPITIME_NONE, "a", MPITIME_KIND_USER);
        tree.paths[0] = bad_paths[i];
        mpitime_tree_pack(&tree, &packed);
        mpitime_tree_free(&tree);
        struct mpitime_block block = {packed.data, packed.length};
        assert_int_equal(mpitime_tree_unpack(&tree, &block, MPITIME_NONE, NULL), EBADMSG);
    }
}
