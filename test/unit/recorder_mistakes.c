/* Annotations that don't match or don't nest. */
#include "test/unit/support/recording.h"
#include "test/unit/support/script.h"

TEST(an_end_that_matches_nothing_is_ignored_with_one_warning)
{
    start_scripted_recording();
    for (int i = 0; i < 3; i++) {
        MPITIME_END("stray");
        MPITIME_BEGIN("solve");
        pass_seconds(1);
        mpitime_end("stray");
        spend("inner", 2);
        MPITIME_END("solve");
    }
    measure();
    assert_rows(2);
    assert_region("solve", 3, 9, 3);
    assert_region("solve/inner", 3, 6, 6);
    assert_warnings("Region 'stray' was ended when it was not open");
}

TEST(a_second_end_adds_no_call)
{
    start_scripted_recording();
    spend("work", 1);
    pass_seconds(2);
    MPITIME_END("work");
    measure();
    assert_region("work", 1, 1, 1);
    assert_warnings("'work' was ended when it was not open");
}

TEST(a_region_left_open_ends_with_its_parent)
{
    start_scripted_recording();
    for (int i = 0; i < 100; i++) {
        MPITIME_BEGIN("step");
        pass_seconds(1);
        MPITIME_BEGIN("leak");
        pass_seconds(2);
        MPITIME_END("step");
        spend("after", 4);
    }
    measure();
    assert_rows(3);
    assert_region("step", 100, 300, 100);
    assert_region("step/leak", 100, 200, 200);
    assert_region("after", 100, 400, 400);
    assert_warnings("Region 'leak' was still open at the end of 'step'");
}

TEST(a_region_left_open_at_the_top_counts_up_to_the_report)
{
    start_scripted_recording();
    MPITIME_BEGIN("leak");
    pass_seconds(1);
    spend("inner", 2);
    measure();
    assert_region("leak", 1, 3, 1);
    assert_region("leak/inner", 1, 2, 2);
    assert_warnings("Region 'leak' was still open at this report");
}

TEST(regions_that_overlap_get_their_true_totals_with_one_warning)
{
    static const double tails[] = {4, 8, 6};
    start_scripted_recording();
    MPITIME_BEGIN("outer");
    for (size_t i = 0; i < MPITIME_COUNT(tails); i++) {
        MPITIME_BEGIN("compute");
        pass_seconds(1);
        MPITIME_BEGIN("transfer");
        pass_seconds(2);
        MPITIME_END("compute");
        pass_seconds(tails[i]);
        MPITIME_END("transfer");
    }
    MPITIME_END("outer");
    measure();
    assert_rows(3);
    assert_close(region("outer")->time.mean, 27);
    assert_region("outer/compute", 3, 9, 3);
    assert_region("outer/compute/transfer", 3, 24, 24);
    assert_close(region("outer/compute/transfer")->shortest, 6);
    assert_close(region("outer/compute/transfer")->longest, 10);
    assert_warnings("Regions 'compute' and 'transfer' overlap");
}

TEST(regions_that_end_in_the_order_they_began_get_their_true_totals)
{
    start_scripted_recording();
    for (int i = 0; i < 3; i++) {
        mpitime_begin(numbered("stage ", i));
        pass_seconds(1);
    }
    for (int i = 0; i < 3; i++) {
        mpitime_end(numbered("stage ", i));
        pass_seconds(10);
    }
    assert_query("stage 0", 1, 3);
    assert_query("stage 1", 1, 12);
    assert_query("stage 2", 1, 21);
}

TEST(a_warning_shows_a_hostile_name_harmlessly)
{
    start_scripted_recording();
    mpitime_end("\033[2J%s\n");
    measure();
    assert_warnings("Region '\\x1b[2J%s\\x0a' was ended");
}

TEST(a_flood_of_warnings_is_cut_short)
{
    start_scripted_recording();
    for (int i = 0; i < 1000; i++) {
        mpitime_end(numbered("stray ", i));
    }
    measure();
    size_t count = 0;
    MPITIME_EACH_STRING (warning, &measured.warnings) {
        count++;
    }
    assert_in_range(count, 2, 30);
    assert_true(mpitime_strings_contain(&measured.warnings, "More warnings are left out."));
}
