/* Numbers as text. */
#include "opal/util/number.h"

#include <stdio.h>

enum {
    REAL_DECIMALS = 9,
    MOST_DIGITS = 32
};

static const uint64_t powers_of_ten[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

/* Writes backwards from `end`, and returns the start. */
static char *put_digits(char *end, uint64_t value, unsigned least)
{
    for (unsigned count = 0; value > 0 || count < least; count++) {
        *--end = (char)('0' + value % 10);
        value /= 10;
    }
    return end;
}

static char *put_fixed(char *end, double value, unsigned decimals, bool trim)
{
    value = MPITIME_MIN(MPITIME_MAX(value, 0), 9e18);
    uint64_t scale = powers_of_ten[decimals];
    uint64_t whole = (uint64_t)value;
    uint64_t fraction = (uint64_t)((value - (double)whole) * (double)scale + 0.5);
    if (fraction >= scale) {
        whole++;
        fraction = 0;
    }
    if (trim && fraction == 0) {
        decimals = 0;
    }
    for (; trim && decimals > 0 && fraction % 10 == 0; decimals--) {
        fraction /= 10;
    }
    if (decimals > 0) {
        end = put_digits(end, fraction, decimals);
        *--end = '.';
    }
    return put_digits(end, whole, 1);
}

void mpitime_number_integer(struct mpitime_buffer *out, uint64_t value)
{
    char digits[MOST_DIGITS];
    char *end = digits + sizeof digits;
    const char *start = put_digits(end, value, 1);
    mpitime_buffer_add(out, start, (size_t)(end - start));
}

void mpitime_number_real(struct mpitime_buffer *out, double value)
{
    char digits[MOST_DIGITS];
    char *end = digits + sizeof digits;
    const char *start = put_fixed(end, value, REAL_DECIMALS, true);
    mpitime_buffer_add(out, start, (size_t)(end - start));
}

static struct mpitime_word with_unit(double value, unsigned decimals, const char *unit)
{
    char digits[MOST_DIGITS] = "";
    struct mpitime_word word;
    snprintf(word.text, sizeof word.text, "%s%s",
             put_fixed(digits + sizeof digits - 1, value, decimals, false), unit);
    return word;
}

/* Three significant digits, in the first of `units` (each a thousand of the last) that allows it.
 * The first unit can't be divided. */
static struct mpitime_word scaled(double value, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; unit + 1 < count && value >= 999.5; unit++) {
        value /= 1000;
    }
    unsigned decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return with_unit(value, decimals, units[unit]);
}

struct mpitime_word mpitime_word_fixed(double value, unsigned decimals)
{
    return with_unit(value, decimals, "");
}

struct mpitime_word mpitime_word_seconds(double seconds)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    return scaled(mpitime_whole_nanoseconds(seconds), units, MPITIME_COUNT(units));
}

struct mpitime_word mpitime_word_count(uint64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    return count < 100000 ? with_unit((double)count, 0, "")
                          : scaled((double)count, units, MPITIME_COUNT(units));
}

struct mpitime_word mpitime_word_bytes(uint64_t bytes)
{
    static const char *const units[] = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
    return scaled((double)bytes, units, MPITIME_COUNT(units));
}

struct mpitime_word mpitime_word_percent(double fraction)
{
    if (fraction > 0 && fraction < 0.005) {
        return (struct mpitime_word){"<1%"};
    }
    return with_unit(100 * fraction, 0, "%");
}
