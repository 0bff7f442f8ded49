/* Parameters: their sources, their files and their checks. */
#include "opal/mca/base/parameter.h"
#include "opal/mca/base/parameter_file.h"
#include "test/unit/support/unit.h"

static const char user_file[] = ".openmpi/mca-params.conf";
static const char system_file[] = "etc/openmpi-mca-params.conf";

static struct mpitime_buffer warnings;

static void assert_setting(enum mpitime_parameter_id id, const char *value,
                           enum mpitime_source source, const char *origin)
{
    struct mpitime_setting setting = mpitime_parameter_setting(id);
    assert_string_equal(setting.value, value);
    assert_int_equal(setting.source, source);
    assert_contains(setting.origin, origin);
}

TEST(the_defaults_are_valid_and_leave_us_off)
{
    struct mpitime_error error;
    mpitime_parameters_load(&warnings);
    assert_no_strings(&warnings);
    assert_int_equal(mpitime_parameters_check(&error), 0);
    assert_false(mpitime_parameters_enabled());
    assert_setting(MPITIME_PARAMETER_REPORT, "full", MPITIME_SOURCE_DEFAULT, "default");
}

TEST(a_stronger_source_wins_whichever_comes_first)
{
    static const enum mpitime_source rising[] = {MPITIME_SOURCE_FILE, MPITIME_SOURCE_PROGRAM,
                                                 MPITIME_SOURCE_ENVIRONMENT, MPITIME_SOURCE_FLAG};
    for (size_t strong = 0; strong < MPITIME_COUNT(rising); strong++) {
        const char *value = numbered("value ", (int)strong);
        mpitime_parameter_assign(MPITIME_PARAMETER_ARCHIVE, value, rising[strong], "strong");
        for (size_t weak = 0; weak < strong; weak++) {
            mpitime_parameter_assign(MPITIME_PARAMETER_ARCHIVE, "lost", rising[weak], "weak");
        }
        assert_setting(MPITIME_PARAMETER_ARCHIVE, value, rising[strong], "strong");
    }
}

TEST(the_environment_beats_the_user_file_which_beats_the_system_file)
{
    write_file(system_file, "mpitime_archive=/site\nmpitime_report=none\nmpitime_output=s.txt\n");
    write_file(user_file, "\nmpitime_report = line\nmpitime_output = u.txt\n");
    set_variable("OMPI_MCA_mpitime_output", "e=1.txt");
    mpitime_parameters_load(&warnings);
    assert_setting(MPITIME_PARAMETER_ARCHIVE, "/site", MPITIME_SOURCE_FILE,
                   "etc/openmpi-mca-params.conf:1");
    assert_setting(MPITIME_PARAMETER_REPORT, "line", MPITIME_SOURCE_FILE,
                   "/.openmpi/mca-params.conf:2");
    assert_setting(MPITIME_PARAMETER_OUTPUT, "e=1.txt", MPITIME_SOURCE_ENVIRONMENT,
                   "OMPI_MCA_mpitime_output");
}

TEST(the_last_line_of_the_first_listed_file_wins)
{
    write_file("first", "mpitime_report = none\nmpitime_report = line\n");
    write_file("second", "mpitime_report = full\nmpitime_archive = /second\n");
    write_file(user_file, "mpitime_output = unread.txt\n");
    set_variable("OMPI_MCA_mca_base_param_files", "missing,first,second");
    mpitime_parameters_load(&warnings);
    assert_setting(MPITIME_PARAMETER_REPORT, "line", MPITIME_SOURCE_FILE, "first:2");
    assert_setting(MPITIME_PARAMETER_ARCHIVE, "/second", MPITIME_SOURCE_FILE, "second:2");
    assert_setting(MPITIME_PARAMETER_OUTPUT, "", MPITIME_SOURCE_DEFAULT, "default");
    assert_no_strings(&warnings);
}

TEST(the_override_file_of_a_moved_installation_beats_the_user_file)
{
    unsetenv("OPAL_SYSCONFDIR");
    set_variable("OPAL_PREFIX", "moved");
    write_file("moved/etc/openmpi-mca-params-override.conf", "mpitime_report = none\n");
    write_file(user_file, "mpitime_report = line\n");
    mpitime_parameters_load(&warnings);
    assert_setting(MPITIME_PARAMETER_REPORT, "none", MPITIME_SOURCE_FILE, "override.conf:1");
}

static void list_line(const char *name, const char *value, const char *origin, void *list)
{
    mpitime_buffer_printf(list, "%s [%s] [%s]\n", origin, name, value);
}

static const char *settings_in(const char *text)
{
    static struct mpitime_buffer list;
    list.length = 0;
    write_file("file", text);
    mpitime_parameter_file_read("file", list_line, &list);
    return mpitime_buffer_string(&list);
}

TEST(a_file_from_windows_reads_the_same)
{
    assert_string_equal(settings_in("\xef\xbb\xbfone = 1\r\n\r\ntwo = \"2\"\r\nthree=3"),
                        "file:1 [one] [1]\nfile:3 [two] [2]\nfile:4 [three] [3]\n");
}

TEST(a_file_may_have_quotes_comments_and_flags)
{
    static const char *const lines[][2] = {
        {"\t a \t=\t two words \n", "file:1 [a] [two words]\n"},
        {"a = \" padded \"\n", "file:1 [a] [ padded ]\n"},
        {"a = 'x # y' # why\n", "file:1 [a] [x # y]\n"},
        {"a = \"unclosed\n", "file:1 [a] [\"unclosed]\n"},
        {"a = x # why\n", "file:1 [a] [x]\n"},
        {"a = run#3\n", "file:1 [a] [run#3]\n"},
        {"a = k=v\n", "file:1 [a] [k=v]\n"},
        {"a =\n", "file:1 [a] []\n"},
        {"a = # nothing\n", "file:1 [a] []\n"},
        {"--mca a k=v\n", "file:1 [a] [k=v]\n"},
        {"-mca a 'x y'\n", "file:1 [a] [x y]\n"},
        {"# a = 1\n  # b = 2\nno separator\n", ""},
        {"", ""},
    };
    for (size_t i = 0; i < MPITIME_COUNT(lines); i++) {
        assert_string_equal(settings_in(lines[i][0]), lines[i][1]);
    }
}

TEST(a_misspelt_name_gets_the_nearest_and_other_names_nothing)
{
    write_file(user_file, "btl = self\ntimer = spare\nmpitime_exlcude = x\n");
    set_variable("OMPI_MCA_mpitime_ouput", "a.json");
    set_variable("OMPI_MCA_mpitime_TIMER", "spare");
    set_variable("OMPI_MCA_pml", "ob1");
    mpitime_parameters_load(&warnings);
    assert_strings(&warnings, "conf:3), so it is ignored. Did you mean mpitime_exclude?",
                   "There is no parameter mpitime_ouput (from --mca or the environment), so it is "
                   "ignored. Did you mean mpitime_output?",
                   "Did you mean mpitime_timer?");
    assert_setting(MPITIME_PARAMETER_TIMER, "", MPITIME_SOURCE_DEFAULT, "default");
}

TEST(a_bad_value_names_its_origin_and_the_good_ones)
{
    static const struct {
        enum mpitime_parameter_id id;
        const char *value, *message;
    } cases[] = {
        {MPITIME_PARAMETER_REPORT, "ful",
         "bad mpitime_report (from here): 'ful' is not one of full, line, none"},
        {MPITIME_PARAMETER_REPORT, "full, line", "is not one of"},
        {MPITIME_PARAMETER_ENABLE, "maybe", "'maybe' is not one of 0, 1,"},
        {MPITIME_PARAMETER_TIMER, "sundial", "the timers are absent, scripted, spare"},
        {MPITIME_PARAMETER_LABEL, "a=1,b", "'b' is not of the form key=value"},
        {MPITIME_PARAMETER_LABEL, "=1", "'=1' is not of the form key=value"},
    };
    struct mpitime_error error;
    for (size_t i = 0; i < MPITIME_COUNT(cases); i++) {
        struct mpitime_setting setting = {cases[i].value, MPITIME_SOURCE_FLAG, "here"};
        assert_int_equal(mpitime_parameter_check(cases[i].id, setting, &error), EINVAL);
        assert_contains(error.text, cases[i].message);
    }
    struct mpitime_setting pairs = {"a=1\\,2,b=", MPITIME_SOURCE_FLAG, ""};
    assert_int_equal(mpitime_parameter_check(MPITIME_PARAMETER_LABEL, pairs, &error), 0);
}

TEST(a_number_is_decimal_and_within_its_range)
{
    static const char *const bad[] = {"",    ".",   "0",    "-2",  "1001", "1,5",   "2x",    "1e",
                                      "1e+", "inf", "0x10", "nan", "1e 1", "1e999", "1e-999"};
    static const struct {
        const char *text;
        double value;
    } good[] = {{"2", 2}, {".5", 0.5}, {"3.", 3}, {"1e3", 1000}, {"0.001", 0.001}, {"25E-2", 0.25}};
    struct mpitime_error error;
    for (size_t i = 0; i < MPITIME_COUNT(bad); i++) {
        mpitime_parameter_assign(MPITIME_PARAMETER_VIRTUAL_SPEED, bad[i], MPITIME_SOURCE_FLAG, "");
        assert_int_equal(mpitime_parameters_check(&error), EINVAL);
        assert_contains(error.text, "is not a number from 0.001 to 1000");
    }
    for (size_t i = 0; i < MPITIME_COUNT(good); i++) {
        mpitime_parameter_assign(MPITIME_PARAMETER_VIRTUAL_SPEED, good[i].text, MPITIME_SOURCE_FLAG,
                                 "");
        assert_int_equal(mpitime_parameters_check(&error), 0);
        assert_true(mpitime_parameter_number(MPITIME_PARAMETER_VIRTUAL_SPEED) == good[i].value);
    }
}

TEST(a_bad_value_that_is_overridden_is_no_error)
{
    struct mpitime_error error;
    write_file(system_file, "mpitime_report = loud\n");
    mpitime_parameters_load(&warnings);
    assert_int_equal(mpitime_parameters_check(&error), EINVAL);
    assert_contains(error.text, "(from etc/openmpi-mca-params.conf:1)");
    mpitime_parameter_assign(MPITIME_PARAMETER_REPORT, "none", MPITIME_SOURCE_FLAG, "-q");
    assert_int_equal(mpitime_parameters_check(&error), 0);
}

static bool enabled_by(const char *value)
{
    mpitime_parameter_assign(MPITIME_PARAMETER_ENABLE, value, MPITIME_SOURCE_FILE, "a file");
    return mpitime_parameters_enabled();
}

TEST(enable_takes_the_words_of_open_mpi)
{
    assert_true(enabled_by("1") && enabled_by("true") && enabled_by("YES") &&
                enabled_by("enabled"));
    assert_false(enabled_by("0") || enabled_by("False") || enabled_by("no") || enabled_by(""));
    assert_true(enabled_by("maybe")); /* so that it gets its message */
}

TEST(ompi_timing_enable_turns_us_on_unless_enable_is_0)
{
    set_variable("OMPI_TIMING_ENABLE", "0");
    assert_false(mpitime_parameters_enabled());
    set_variable("OMPI_TIMING_ENABLE", "1");
    assert_true(mpitime_parameters_enabled());
    assert_false(enabled_by("0"));
    set_variable("OMPI_TIMING_ENABLE", "0");
    assert_true(enabled_by("1"));
}
