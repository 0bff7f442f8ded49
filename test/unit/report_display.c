/* Numbers and names as they are shown, and the width of the text. */
#include "opal/util/display.h"
#include "opal/util/number.h"
#include "test/unit/support/profiles.h"

#include <locale.h>
#include <wchar.h>

struct example {
    double value;
    const char *text;
};

TEST(seconds_have_three_digits_and_change_unit_as_they_round)
{
    static const struct example examples[] = {
        {0, "0 ns"},           {0.4e-9, "0 ns"},      {999e-9, "999 ns"},   {999.6e-9, "1.00 us"},
        {9.994e-6, "9.99 us"}, {9.996e-6, "10.0 us"}, {0.09994, "99.9 ms"}, {0.09996, "100 ms"},
        {0.9994, "999 ms"},    {0.9995, "1.00 s"},    {2.39, "2.39 s"},     {999.5, "1000 s"},
        {86400, "86400 s"},
    };
    for (size_t i = 0; i < MPITIME_COUNT(examples); i++) {
        assert_string_equal(mpitime_word_seconds(examples[i].value).text, examples[i].text);
    }
}

TEST(counts_bytes_and_shares)
{
    assert_string_equal(mpitime_word_count(0).text, "0");
    assert_string_equal(mpitime_word_count(99999).text, "99999");
    assert_string_equal(mpitime_word_count(100000).text, "100k");
    assert_string_equal(mpitime_word_count(999499).text, "999k");
    assert_string_equal(mpitime_word_count(999500).text, "1.00M");
    assert_string_equal(mpitime_word_count(UINT64_MAX).text, "18.4E");
    assert_string_equal(mpitime_word_bytes(999).text, "999 B");
    assert_string_equal(mpitime_word_bytes(4096).text, "4.10 kB");
    assert_string_equal(mpitime_word_bytes(UINT64_MAX).text, "18.4 EB");
    assert_string_equal(mpitime_word_percent(0).text, "0%");
    assert_string_equal(mpitime_word_percent(0.0049).text, "<1%");
    assert_string_equal(mpitime_word_percent(0.005).text, "1%");
    assert_string_equal(mpitime_word_percent(0.996).text, "100%");
    assert_string_equal(mpitime_word_fixed(1.999, 2).text, "2.00");
    assert_string_equal(mpitime_word_fixed(1.05, 2).text, "1.05");
}

TEST(numbers_in_files_are_exact_to_the_nanosecond)
{
    static const struct example examples[] = {
        {0, "0"},     {100, "100"},        {0.25, "0.25"},     {1e-9, "0.000000001"},
        {4e-10, "0"}, {0.9999999996, "1"}, {0.1 + 0.2, "0.3"}, {86400.000000001, "86400.000000001"},
    };
    struct mpitime_buffer text = {0};
    for (size_t i = 0; i < MPITIME_COUNT(examples); i++) {
        mpitime_number_real(&text, examples[i].value);
        assert_string_equal(mpitime_buffer_string(&text), examples[i].text);
        text.length = 0;
    }
    mpitime_number_integer(&text, UINT64_MAX);
    assert_string_equal(mpitime_buffer_string(&text), "18446744073709551615");
}

TEST(a_long_name_loses_its_middle_between_characters)
{
    static const char *const examples[][2] = {
        {"0123456789", "0123456789"},
        {"0123456789a", "0123...89a"},
        {"一二三四五六", "一二...六"},
        {"\001\002\003", "\\x01..."},
    };
    for (size_t i = 0; i < MPITIME_COUNT(examples); i++) {
        struct mpitime_buffer text = {0};
        mpitime_display_text(&text, examples[i][0], 10);
        assert_string_equal(mpitime_buffer_string(&text), examples[i][1]);
    }
}

TEST(json_strings_are_strict)
{
    static const char *const examples[][2] = {
        {"\"\\", "\"\\\"\\\\\""},
        {"\n\x7f", "\"\\u000a\\u007f\""},
        {"é😀", "\"é😀\""},
        {"\xc2\x9b", "\"\\u009b\""},                              /* a control in two bytes */
        {"\xc0\xaf", "\"\\\\xc0\\\\xaf\""},                       /* overlong */
        {"\xed\xa0\x80", "\"\\\\xed\\\\xa0\\\\x80\""},            /* a surrogate */
        {"\xf4\x90\x80\x80", "\"\\\\xf4\\\\x90\\\\x80\\\\x80\""}, /* past the last character */
        {"\xe2\x82", "\"\\\\xe2\\\\x82\""},                       /* cut short */
    };
    for (size_t i = 0; i < MPITIME_COUNT(examples); i++) {
        struct mpitime_buffer text = {0};
        mpitime_display_json(&text, examples[i][0]);
        assert_string_equal(mpitime_buffer_string(&text), examples[i][1]);
    }
}

/* The C library is the judge of what is UTF-8, of what is printable and of how wide it is. */
static void assert_fits_a_terminal(const char *text)
{
    if (!setlocale(LC_CTYPE, "C.UTF-8")) {
        skip_test("there is no locale C.UTF-8");
    }
    int columns = 0;
    for (const char *rest = text; *rest;) {
        wchar_t character = 0;
        int length = mbtowc(&character, rest, MB_CUR_MAX);
        if (length < 0 || (character != L'\n' && wcwidth(character) < 0)) {
            fail_at(HERE, "byte %td is not printable in:\n%s", rest - text, text);
        }
        columns = character == L'\n' ? 0 : columns + wcwidth(character);
        if (columns > 100) {
            fail_at(HERE, "a line passes 100 columns at byte %td in:\n%s", rest - text, text);
        }
        rest += length;
    }
}

/* Puts `name` wherever someone else's text can get into a report, beside large figures. */
static void assert_reports_fit(const char *name, bool with_mpi)
{
    struct mpitime_result result;
    start_job(&result, 2, (double[]){1000, 1000}, 600000);
    mpitime_result_summarize(&result);
    MPITIME_COPY_TEXT(result.job.mpi, with_mpi ? name : "");
    result.job.ranks = with_mpi ? 1000000 : 1;
    mpitime_strings_add(&result.command, name);
    mpitime_strings_add(&result.labels, name);
    mpitime_strings_add(&result.warnings, name);
    uint32_t path = MPITIME_NONE;
    for (int level = 0; level < 30; level++) {
        path = mpitime_profile_add(&result.profile, path, name,
                                   level % 2 ? MPITIME_KIND_MPI : MPITIME_KIND_USER);
        result.profile.regions.at[path] = figures_of_rank(999999, 99999, 600000 - level, 1);
        result.profile.regions.at[path].bytes = UINT64_MAX;
    }
    assert_fits_a_terminal(rendered(mpitime_render_text, &result));
    assert_fits_a_terminal(rendered(mpitime_render_line, &result));
    mpitime_result_free(&result);
}

static void assert_any_number_fits(const char *part)
{
    for (size_t count = 1; count < 1000; count += count < 110 ? 1 : 400) {
        assert_reports_fit(repeated(part, count), true);
        assert_reports_fit(repeated(part, count), false);
    }
}

TEST(no_line_passes_100_columns_or_holds_a_control)
{
    static const char *const parts[] = {"n", "ab ",  " ",  "格",   "a한",     "😀",
                                        "é", "\033", "\n", "\xff", "\xc2\x9b"};
    for (size_t i = 0; i < MPITIME_COUNT(parts); i++) {
        assert_any_number_fits(parts[i]);
    }
}

/* These take two columns too, but lie among the narrow symbols. */
TEST(no_line_passes_100_columns_with_the_older_emoji)
{
    assert_any_number_fits("✅⚡⌛⭐🆗");
}
