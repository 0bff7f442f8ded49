/* Hashes for our own tables and names. They may change with any release. */
#ifndef MPITIME_UTIL_HASH_H
#define MPITIME_UTIL_HASH_H

#include "opal/util/base.h"

#include <string.h>

/* 2^64 over the golden ratio: multiplying by it spreads near values far apart in the top bits. */
#define MPITIME_HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t mpitime_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * MPITIME_HASH_FACTOR;
    return hash ^ hash >> 32;
}

static inline uint32_t mpitime_hash_word(uint64_t word)
{
    return (uint32_t)(mpitime_hash_mix(0, word) * MPITIME_HASH_FACTOR >> 32);
}

/* The tail is covered by loads that overlap, which spares a loop over single bytes. */
static inline uint32_t mpitime_hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    uint64_t word = 0;
    if (length >= sizeof word) {
        for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
            memcpy(&word, text + at, sizeof word);
            hash = mpitime_hash_mix(hash, word);
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    } else if (length >= sizeof(uint32_t)) {
        uint32_t head;
        uint32_t tail;
        memcpy(&head, text, sizeof head);
        memcpy(&tail, text + length - sizeof tail, sizeof tail);
        word = (uint64_t)head << 32 | tail;
    } else if (length > 0) {
        const unsigned char *bytes = (const unsigned char *)text;
        word = (uint64_t)bytes[0] << 24 | (uint64_t)bytes[length / 2] << 16 |
               (uint64_t)bytes[length - 1] << 8;
    }
    return mpitime_hash_word(hash ^ word);
}

#endif
