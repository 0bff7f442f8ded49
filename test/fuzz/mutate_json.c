/* Mutates one value of a JSON document, since few changes of bytes leave it JSON. */
#include "test/fuzz/fuzz.h"

#include <jansson.h>

enum {
    LONGEST_TEXT = 5000
};

/* A value, and where it is. */
struct choice {
    json_t *parent, *value;
    const char *key;
    size_t index;
};

/* Walks down from the top, so that a long array doesn't crowd out the rest. */
static struct choice choose(json_t *top, unsigned *seed)
{
    struct choice choice = {.value = top};
    size_t count = 0;
    while ((count = json_array_size(choice.value) + json_object_size(choice.value)) > 0 &&
           (!choice.parent || fuzz_below(seed, 8) > 0)) {
        choice = (struct choice){.parent = choice.value, .index = fuzz_below(seed, count)};
        void *member = json_object_iter(choice.parent);
        for (size_t i = 0; member && i < choice.index; i++) {
            member = json_object_iter_next(choice.parent, member);
        }
        choice.key = json_object_iter_key(member);
        choice.value =
            member ? json_object_iter_value(member) : json_array_get(choice.parent, choice.index);
    }
    return choice;
}

static json_t *other_number(double old, unsigned *seed)
{
    static const double edges[] = {0,   1,    2,      -1,     0.5,    1e-9, 1e-320, 1e-30,
                                   1e9, 1e15, 0x1p31, 0x1p32, 0x1p53, 1e18, 0x1p63, 1e300};
    const double near[] = {old + 1, old - 1, old / 3, old * 1000, old / 1000};
    double value = fuzz_below(seed, 2) ? edges[fuzz_below(seed, MPITIME_COUNT(edges))]
                                       : near[fuzz_below(seed, MPITIME_COUNT(near))];
    value -= (double)(fuzz_below(seed, 8) == 0);
    bool is_whole = value > -0x1p63 && value < 0x1p63 && value == (double)(json_int_t)value;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *other_text(const char *old, unsigned *seed)
{
    static const char *const parts[] = {"\u00e9",  "\u4e16", "\U0001f600", "\u0301",
                                        "\033[2J", "\n",     "=",          " ",
                                        "%s",      "\"",     "</script>"};
    static char text[LONGEST_TEXT];
    size_t length = strnlen(old, sizeof text / 2);
    memcpy(text, old, length);
    if (fuzz_below(seed, 2)) {
        length = LLVMFuzzerMutate((uint8_t *)text, length, length + 32);
    } else {
        const char *part = parts[fuzz_below(seed, MPITIME_COUNT(parts))];
        length *= fuzz_below(seed, 2);
        for (size_t left = ((size_t)1 << fuzz_below(seed, 10)) - fuzz_below(seed, 2);
             left > 0 && length + strlen(part) < sizeof text; left--) {
            length = (size_t)(stpcpy(text + length, part) - text);
        }
    }
    return json_stringn(text, length);
}

/* Null takes the value away. */
static json_t *other_value(json_t *top, const json_t *old, unsigned *seed)
{
    switch (fuzz_below(seed, 10)) {
    case 0:
        return json_null();
    case 1:
        return json_deep_copy(choose(top, seed).value);
    case 2:
        return NULL;
    default:
        return json_is_string(old)    ? other_text(json_string_value(old), seed)
               : json_is_boolean(old) ? json_boolean(json_is_false(old))
               : json_is_array(old)   ? json_pack("[o?]", other_text("", seed))
                                      : other_number(json_number_value(old), seed);
    }
}

static void mutate(json_t *top, unsigned *seed)
{
    struct choice choice = choose(top, seed);
    if (choice.parent && fuzz_below(seed, 10) == 0) { /* one more like it */
        json_t *key = other_text(choice.key ? choice.key : "", seed);
        json_t *copy = json_deep_copy(choice.value);
        json_object_set(choice.parent, json_string_value(key), copy);
        json_array_insert(choice.parent, choice.index, copy);
        json_decref(copy);
        json_decref(key);
        return;
    }
    json_t *value = other_value(top, choice.value, seed);
    if (choice.key && value) {
        json_object_set(choice.parent, choice.key, value);
    } else if (choice.key) {
        json_object_del(choice.parent, choice.key);
    } else if (value) {
        json_array_set(choice.parent, choice.index, value);
    } else {
        json_array_remove(choice.parent, choice.index);
    }
    json_decref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    json_t *top = fuzz_below(&seed, 16) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!top) {
        return LLVMFuzzerMutate(data, size, most);
    }
    mutate(top, &seed);
    size_t length = json_dumpb(top, (char *)data, most, JSON_COMPACT);
    json_decref(top);
    return MPITIME_MIN(length, most);
}
