/* The choice of a component, in a made-up framework. */
#include "opal/mca/base/component.h"
#include "test/unit/support/unit.h"

static int probes_of_low;

static int probe_low(struct mpitime_error *why_not)
{
    (void)why_not;
    probes_of_low++;
    return 0;
}

static int probe_broken(struct mpitime_error *why_not)
{
    return mpitime_fail(why_not, ENODEV, "its cable is out");
}

/* The best is neither first nor last. */
static const struct mpitime_component *const components[] = {
    &(const struct mpitime_component){.name = "middle", .priority = 20},
    &(const struct mpitime_component){.name = "high", .priority = 30},
    &(const struct mpitime_component){.name = "broken", .priority = 99, .probe = probe_broken},
    &(const struct mpitime_component){.name = "low", .priority = 10, .probe = probe_low},
    &(const struct mpitime_component){.name = "foreign", .not_built = "it needs a VAX"},
};

static const struct mpitime_framework framework = {"gadget", components, MPITIME_COUNT(components)};

/* The chosen one's name, or the error. */
static const char *choice(const char *request)
{
    static struct mpitime_error error;
    const struct mpitime_component *chosen =
        mpitime_component_select(&framework, request, NULL, &error);
    return chosen ? chosen->name : error.text;
}

static const char *reasons(const char *request)
{
    static struct mpitime_buffer text;
    struct mpitime_verdict verdicts[MPITIME_COUNT(components)];
    struct mpitime_error error;
    mpitime_component_select(&framework, request, verdicts, &error);
    text.length = 0;
    for (size_t i = 0; i < framework.count; i++) {
        mpitime_buffer_printf(&text, "%c%s\n", verdicts[i].available ? '+' : '-',
                              verdicts[i].reason.text);
    }
    return mpitime_buffer_string(&text);
}

TEST(the_highest_available_priority_wins)
{
    assert_string_equal(choice(""), "high");
    assert_int_equal(probes_of_low, 0);
}

TEST(a_list_is_chosen_from_by_priority_not_by_order)
{
    assert_string_equal(choice("low"), "low");
    assert_string_equal(choice("low,middle"), "middle");
    assert_string_equal(choice("middle,low"), "middle");
    assert_string_equal(choice(" broken , low,"), "low");
}

TEST(a_caret_excludes_the_whole_list)
{
    assert_string_equal(choice("^high"), "middle");
    assert_string_equal(choice(" ^high,middle"), "low");
    assert_string_equal(choice("^foreign"), "high");
    assert_string_equal(choice("low,^high"), "'^' goes once, before the whole list, as in ^a,b");
    assert_contains(choice("^low,^high"), "'^' goes once");
}

TEST(an_unknown_name_lists_the_valid_ones)
{
    static const char *const requests[] = {"hihg", "high,hihg", "^hihg"};
    for (size_t i = 0; i < MPITIME_COUNT(requests); i++) {
        struct mpitime_error error;
        assert_int_equal(mpitime_component_check(&framework, requests[i], false, &error), EINVAL);
        assert_string_equal(
            error.text,
            "unknown gadget 'hihg'; the gadgets are middle, high, broken, low, foreign");
        assert_string_equal(choice(requests[i]), error.text);
    }
    assert_contains(choice("hig"), "unknown gadget 'hig'");
    assert_contains(choice("^"), "unknown gadget ''");
    assert_contains(choice(","), "unknown gadget ''");
}

TEST(an_explicit_choice_is_never_replaced)
{
    assert_string_equal(
        choice("broken"),
        "'broken' leaves no gadget that can be used here; broken: its cable is out");
    assert_contains(choice("foreign"), "; foreign: not built: it needs a VAX");
    assert_contains(choice("^high,middle,low"), "leaves no gadget");
}

TEST(each_component_gets_its_reason)
{
    assert_string_equal(reasons(""), "+high has a higher priority\n"
                                     "+highest priority\n"
                                     "-its cable is out\n"
                                     "+high has a higher priority\n"
                                     "-not built: it needs a VAX\n");
    assert_contains(reasons("^high"),
                    "+highest priority\n+excluded\n-its cable is out\n+middle has");
    assert_contains(reasons("broken"), "+not requested\n+not requested\n-its cable is out\n");
}

TEST(a_component_that_changes_the_figures_serves_only_when_named_alone)
{
    const struct mpitime_component odd = {.name = "odd", .priority = 99, .only_by_name = true};
    const struct mpitime_component *const pair[] = {components[0], &odd};
    const struct mpitime_framework with_odd = {"gadget", pair, MPITIME_COUNT(pair)};
    struct mpitime_error error;
    assert_true(mpitime_component_select(&with_odd, "odd", NULL, &error) == &odd);
    assert_true(mpitime_component_select(&with_odd, "", NULL, &error) == pair[0]);
    assert_true(mpitime_component_select(&with_odd, "^middle", NULL, &error) == NULL);
    assert_int_equal(mpitime_component_check(&with_odd, "middle,odd", false, &error), EINVAL);
    assert_contains(error.text, "ask for it alone");
    assert_int_equal(mpitime_component_check(&with_odd, "odd", true, &error), EINVAL);
    assert_contains(error.text, "a file can't choose it");
    assert_int_equal(mpitime_component_check(&with_odd, "^odd", true, &error), 0);
}
