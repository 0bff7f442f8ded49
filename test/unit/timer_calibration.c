/* Calibration against a scripted clock, with counters that have misled other tools. */
#include "opal/mca/timer/base/base.h"
#include "test/unit/support/recording.h"
#include "test/unit/support/script.h"

static void assert_a_second_to_1_ppm(void)
{
    start_scripted_recording();
    spend("second", 1);
    measure();
    assert_near(region("second")->time.mean, 1, 1e-6);
}

TEST(the_start_takes_at_most_a_millisecond)
{
    static const uint64_t read_costs[] = {5, 20, 1000, 4000}; /* up to a slow system call */
    for (size_t i = 0; i < MPITIME_COUNT(read_costs); i++) {
        struct mpitime_calibration calibration;
        struct mpitime_error error;
        uint64_t start = script.elapsed;
        script.read_cost = read_costs[i];
        assert_int_equal(mpitime_calibration_start(&calibration, &scripted_timer, &error), 0);
        assert_in_range(script.elapsed - start, 1, 1000000);
        assert_false(calibration.claim_false);
    }
}

TEST(a_timer_that_stands_still_is_declined)
{
    script.hertz = 0;
    set_variable("OMPI_MCA_mpitime_enable", "1");
    spend("work", 1);
    measure();
    assert_rows(0);
    assert_warnings("Not timed: timer scripted does not advance.");
}

TEST(a_counter_that_passes_2_to_the_63)
{
    script.offset = (UINT64_C(1) << 63) - 1000000000;
    script.hertz = 2893437000;
    script.stated_rate = 0;
    assert_a_second_to_1_ppm();
    assert_no_warnings();
}

TEST(a_counter_that_wraps)
{
    script.offset = UINT64_MAX - 500000000;
    assert_a_second_to_1_ppm();
    assert_no_warnings();
}

TEST(a_counter_of_19_2_megahertz_with_a_crystal_30_ppm_fast)
{
    script.hertz = 19200576;
    script.stated_rate = 19200000;
    assert_a_second_to_1_ppm();
    assert_no_warnings();
}

TEST(a_region_that_begins_when_the_count_is_0)
{
    start_scripted_recording();
    spend("first", 1);
    script.offset = -script.elapsed;
    assert_int_equal(scripted_timer.read(), 0);
    spend("second", 0.25);
    script.offset = 0;
    measure();
    assert_region("second", 1, 0.25, 0.25);
    assert_no_warnings();
}

/* A double holds such a time only to 238 ns. */
TEST(a_step_of_50_nanoseconds_at_1_8e9_seconds)
{
    script.offset = UINT64_C(1800000000) * 1000000000;
    script.step = 50;
    start_scripted_recording();
    spend("step", 50e-9);
    pass_seconds(1);
    measure();
    assert_near(region("step")->time.mean, 50e-9, 50e-15);
    assert_no_warnings();
}

TEST(a_stated_rate_of_0_is_measured_instead)
{
    script.hertz = 24000000;
    script.stated_rate = 0;
    assert_a_second_to_1_ppm();
    assert_no_warnings();
}

TEST(a_stated_rate_of_double_the_truth_is_noticed)
{
    script.hertz = 25000000;
    script.stated_rate = 50000000;
    assert_a_second_to_1_ppm();
    assert_warnings("Timer scripted does not run at the rate that it states.");
}

TEST(a_coarse_counter_is_not_called_false)
{
    script.step = 10000;
    start_scripted_recording();
    spend("work", 2);
    measure();
    assert_near(region("work")->time.mean, 2, 10e-6);
    assert_no_warnings();
}

TEST(a_step_back_counts_as_no_time_with_a_warning)
{
    start_scripted_recording();
    spend("work", 2);
    for (int i = 0; i < 3; i++) {
        MPITIME_BEGIN("work");
        script.offset -= 700; /* as on a move to a core whose counter lags */
        MPITIME_END("work");
        script.offset += 700;
    }
    measure();
    assert_region("work", 4, 2, 2);
    assert_close(region("work")->shortest, 0);
    assert_close(region("work")->longest, 2);
    assert_warnings("stepped back in 3 calls");
}

TEST(a_clock_that_is_set_back_an_hour_gives_no_huge_time)
{
    start_scripted_recording();
    spend("before", 1);
    MPITIME_SCOPE("open");
    MPITIME_BEGIN("during");
    script.offset -= UINT64_C(3600) * 1000000000;
    MPITIME_END("during");
    spend("after", 2);
    measure();
    assert_region("before", 1, 1, 1);
    assert_region("open/during", 1, 0, 0);
    assert_region("open/after", 1, 2, 2);
    assert_near(region("open")->time.mean, 1, 1);
    assert_near(region("open")->self.mean, 0, 0);
    assert_warnings("Timer scripted jumped", "stepped back in 1 call,");
}

TEST(a_jump_forward_leaves_the_other_calls_exact)
{
    start_scripted_recording();
    spend("before", 1);
    script.offset += UINT64_C(60) * 1000000000;
    spend("after", 2);
    measure();
    assert_region("before", 1, 1, 1);
    assert_region("after", 1, 2, 2);
    assert_warnings("Timer scripted jumped");
}

TEST(cost_and_step_are_measured)
{
    script.read_cost = 30;
    assert_close(mpitime_timer_cost(&scripted_timer, 4), 30);
    script.step = 1000;
    assert_int_equal(mpitime_timer_step(&scripted_timer), 1000);
    script.hertz = 0;
    assert_int_equal(mpitime_timer_step(&scripted_timer), 0);
}
