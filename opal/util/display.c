/* Text that someone else chose, made safe for a terminal or for JSON. */
#include "opal/util/display.h"

enum {
    ESCAPE_WIDTH = 4 /* of \xNN */
};

struct character {
    uint32_t code;
    size_t length; /* in bytes */
    bool valid;
};

struct range {
    uint32_t first, last;
};

/* Controls, line separators, and the marks that reverse the direction of what follows. */
static const struct range unsafe[] = {{0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}};

/* wcwidth() would follow the program's locale. These are the blocks that have wide characters. */
static const struct range wide[] = {{0x1100, 0x115f}, {0x2e80, 0xa4cf},  {0xac00, 0xd7a3},
                                    {0xf900, 0xfaff}, {0xff00, 0xff60},  {0x1f000, 0x1faff},
                                    {0x231a, 0x23f3}, {0x25fd, 0x27bf},  {0x2b1b, 0x2b55},
                                    {0xfe30, 0xfe6f}, {0x20000, 0x3fffd}};

static bool within(uint32_t code, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (code >= ranges[i].first && code <= ranges[i].last) {
            return true;
        }
    }
    return false;
}

static struct character decode(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    const struct character single = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) {
        return single;
    }
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return single;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool valid = code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? (struct character){code, length, true} : single;
}

static bool is_safe(struct character character)
{
    return character.valid && !within(character.code, unsafe, MPITIME_COUNT(unsafe));
}

static size_t width_of(struct character character)
{
    if (!is_safe(character)) {
        return ESCAPE_WIDTH * character.length;
    }
    return within(character.code, wide, MPITIME_COUNT(wide)) ? 2 : 1;
}

/* The end of the longest start of `text` that fits in *columns, which becomes its width. */
static const char *fitting(const char *text, size_t *columns)
{
    size_t used = 0;
    while (*text) {
        struct character character = decode(text);
        if (width_of(character) > *columns - used) {
            break;
        }
        used += width_of(character);
        text += character.length;
    }
    *columns = used;
    return text;
}

static void add_escaped(struct mpitime_buffer *out, const char *text, const char *end)
{
    while (text < end) {
        struct character character = decode(text);
        if (is_safe(character)) {
            mpitime_buffer_add(out, text, character.length);
        } else {
            for (size_t i = 0; i < character.length; i++) {
                mpitime_buffer_printf(out, "\\x%02x", (unsigned char)text[i]);
            }
        }
        text += character.length;
    }
}

size_t mpitime_display_width(const char *text)
{
    size_t columns = SIZE_MAX;
    fitting(text, &columns);
    return columns;
}

size_t mpitime_display_text(struct mpitime_buffer *out, const char *text, size_t columns)
{
    static const char gap[] = "...";
    size_t left = mpitime_display_width(text);
    size_t used = 0;
    if (left > columns) {
        used = (columns - strlen(gap) + 1) / 2;
        const char *cut = fitting(text, &used);
        add_escaped(out, text, cut);
        mpitime_buffer_text(out, gap);
        left -= used;
        used += strlen(gap);
        for (text = cut; used + left > columns; text += decode(text).length) {
            left -= width_of(decode(text));
        }
    }
    add_escaped(out, text, text + strlen(text));
    return used + left;
}

void mpitime_display_paragraph(struct mpitime_buffer *out, const char *lead, const char *text,
                               size_t columns)
{
    mpitime_buffer_text(out, lead);
    for (;;) {
        size_t room = columns - strlen(lead);
        const char *end = fitting(text, &room);
        const char *blank = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
        end = blank && blank > text ? blank : end;
        add_escaped(out, text, end);
        mpitime_buffer_text(out, "\n");
        text = end + strspn(end, " ");
        if (!*text) {
            return;
        }
        mpitime_buffer_repeat(out, ' ', strlen(lead));
    }
}

void mpitime_display_json(struct mpitime_buffer *out, const char *text)
{
    mpitime_buffer_text(out, "\"");
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
            text++;
        }
        mpitime_buffer_add(out, plain, (size_t)(text - plain));
        if (!*text) {
            break;
        }
        struct character character = decode(text);
        if (!character.valid) {
            mpitime_buffer_printf(out, "\\\\x%02x", (unsigned)character.code);
        } else if (!is_safe(character)) {
            mpitime_buffer_printf(out, "\\u%04x", (unsigned)character.code);
        } else {
            mpitime_buffer_text(out, character.code < 0x80 ? "\\" : "");
            mpitime_buffer_add(out, text, character.length);
        }
        text += character.length;
    }
    mpitime_buffer_text(out, "\"");
}
