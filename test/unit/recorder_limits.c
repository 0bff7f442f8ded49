/* Each limit of the recorder, just under and just over. The figures are those that we promise. */
#include "test/unit/support/recording.h"
#include "test/unit/support/script.h"

#include <sys/resource.h>

/* A million paths need a sixteenth of this. AddressSanitizer's shadow memory fits no cap. */
__attribute__((constructor)) static void cap_memory(void)
{
#ifndef __SANITIZE_ADDRESS__
    const rlim_t bytes = (rlim_t)3 << 30;
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
#endif
}

TEST(a_name_may_have_4096_bytes)
{
    start_scripted_recording();
    spend(repeated("n", 4096), 1);
    measure();
    assert_region(repeated("n", 4096), 1, 1, 1);
    assert_no_warnings();

    spend(repeated("n", 4097), 2);
    spend(repeated("m", 100000), 4);
    spend("after", 8);
    measure();
    assert_rows(3);
    assert_region(MPITIME_EXCESS_NAME, 2, 6, 6);
    assert_region("after", 1, 8, 8);
    assert_warnings("The limit of 4096 bytes in a name was passed.");
}

TEST(names_that_are_too_long_share_one_total_wherever_they_are)
{
    start_scripted_recording();
    spend(repeated("n", 4097), 1);
    MPITIME_BEGIN("outer");
    spend(repeated("n", 4097), 2);
    MPITIME_END("outer");
    measure();
    assert_total(MPITIME_EXCESS_NAME, 2, 3, 3);
    assert_close(region("outer")->time.mean, 2);
}

/* A second passes on each level on the way down. */
static void descend(int levels)
{
    for (int level = 0; level < levels; level++) {
        MPITIME_BEGIN("level");
        pass_seconds(1);
    }
    for (int level = 0; level < levels; level++) {
        MPITIME_END("level");
    }
}

TEST(a_path_may_have_1024_levels)
{
    start_scripted_recording();
    descend(1024);
    measure();
    assert_rows(1024);
    assert_region(repeated("level/", 1024), 1, 1, 1);
    assert_no_warnings();

    descend(1025);
    measure();
    assert_rows(1025);
    assert_region(MPITIME_EXCESS_NAME, 1, 1, 1);
    assert_warnings("The limit of 1024 levels of nesting was passed.");
}

TEST(regions_are_exact_again_after_a_descent_far_past_the_limit)
{
    start_scripted_recording();
    descend(70000);
    spend("after", 2);
    measure();
    assert_region("level", 1, 70000, 1);
    assert_region(MPITIME_EXCESS_NAME, 70000 - 1024, 70000 - 1024, 70000 - 1024);
    assert_region("after", 1, 2, 2);
    assert_warnings("levels of nesting");
}

/* The usual way to reach the limit is an end that is missing from a loop. */
TEST(a_region_left_open_in_a_long_loop_leaves_the_others_exact)
{
    start_scripted_recording();
    MPITIME_BEGIN("solve");
    for (int i = 0; i < 2000; i++) {
        MPITIME_BEGIN("leak");
        pass_seconds(1);
    }
    MPITIME_END("solve");
    spend("after", 2);
    assert_query("solve", 1, 2000);
    assert_query("after", 1, 2);
}

/* Each is cut off by the end of `outer`, and has its own end a second later. */
static void overlap(int count)
{
    start_scripted_recording();
    for (int i = 0; i < count; i++) {
        MPITIME_BEGIN("outer");
        mpitime_begin(numbered("late ", i));
        MPITIME_END("outer");
    }
    pass_seconds(1);
    for (int i = 0; i < count; i++) {
        mpitime_end(numbered("late ", i));
    }
    measure();
}

TEST(sixty_four_regions_may_wait_for_a_late_end)
{
    overlap(64);
    assert_close(region("outer/late 0")->time.mean, 1);
    assert_close(region("outer/late 63")->time.mean, 1);
}

TEST(of_sixty_five_the_oldest_ends_with_its_parent)
{
    overlap(65);
    assert_close(region("outer/late 0")->time.mean, 0);
    assert_close(region("outer/late 1")->time.mean, 1);
    assert_close(region("outer/late 64")->time.mean, 1);
}

TEST(a_process_may_have_a_million_paths)
{
    static char names[1000][8];
    for (int i = 0; i < 1000; i++) {
        MPITIME_COPY_TEXT(names[i], numbered("", i));
    }
    start_scripted_recording();
    for (int parent = 0; parent < 1000; parent++) {
        mpitime_begin(names[parent]);
        for (int child = 0; child < 999; child++) {
            spend(names[child], 1e-3);
        }
        mpitime_end(names[parent]);
    }
    measure();
    assert_rows(1000000);
    assert_region("999/998", 1, 1e-3, 1e-3);
    assert_no_warnings();

    MPITIME_BEGIN("one more");
    spend("and its child", 2);
    MPITIME_END("one more");
    spend("0", 4);
    measure();
    assert_rows(1000001);
    assert_region(MPITIME_EXCESS_NAME, 2, 2, 2);
    assert_region("0", 2, 4.999, 4);
    assert_warnings("The limit of 1000000 call paths was passed.");
}
