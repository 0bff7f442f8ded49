/* Mutates records in place. Bytes that are put in or taken out would break every offset. */
#include "test/fuzz/fuzz.h"

enum {
    WINDOW = 16,
    TRIES = 64
};

/* Most of such an input is unused room, so this prefers a word that is not 0, or its neighbour. */
static size_t choose_place(const uint8_t *data, size_t size, unsigned *seed)
{
    size_t at = 0;
    uint64_t word = 0;
    for (int tries = 0; tries < TRIES && word == 0; tries++) {
        at = fuzz_below(seed, size - WINDOW) / sizeof(uint32_t) * sizeof(uint32_t);
        memcpy(&word, data + at, sizeof word);
    }
    return at;
}

static uint64_t choose_word(uint64_t old, unsigned *seed)
{
    static const double reals[] = {-1, -2,  1e-320, 1e-30, 0.5,
                                   1,  1e9, 1e19,   1e300, __builtin_inf()};
    uint64_t word = 0;
    switch (fuzz_below(seed, 6)) {
    case 0:
        return fuzz_below(seed, 4) - 1;
    case 1:
        return (UINT64_C(1) << fuzz_below(seed, 64)) - fuzz_below(seed, 2);
    case 2:
        return old ^ UINT64_C(1) << fuzz_below(seed, 64);
    case 3:
        return old + 64 * (fuzz_below(seed, 9) - 4); /* a link to a record nearby */
    case 4:
        memcpy(&word, &reals[fuzz_below(seed, MPITIME_COUNT(reals))], sizeof word);
        return word;
    default:
        return 0;
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (size <= WINDOW || size > most || fuzz_below(&seed, 32) == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    uint8_t *place = data + choose_place(data, size, &seed);
    size_t width = fuzz_below(&seed, 2) ? sizeof(uint32_t) : sizeof(uint64_t);
    uint64_t word = 0;
    switch (fuzz_below(&seed, 4)) {
    case 0:
        LLVMFuzzerMutate(place, WINDOW, WINDOW);
        break;
    case 1:
        memmove(place, data + choose_place(data, size, &seed), width);
        break;
    default:
        memcpy(&word, place, width);
        word = choose_word(word, &seed);
        memcpy(place, &word, width);
    }
    return size;
}
