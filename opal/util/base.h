/* What every source file starts with: the build's configuration and the error convention.
 *
 * A function that returns int gives 0 on success and an errno value otherwise. One that has more
 * to say also takes a struct mpitime_error, and fills it with a sentence for the user.
 *
 * Programs may trap floating-point exceptions, so no code here makes a NaN or divides by zero.
 */
#ifndef MPITIME_UTIL_BASE_H
#define MPITIME_UTIL_BASE_H

#include "config/config.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MPITIME_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MPITIME_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MPITIME_HOT static inline __attribute__((always_inline))
#define MPITIME_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#define MPITIME_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MPITIME_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MPITIME_MAX(a, b) ((a) > (b) ? (a) : (b))

/* In a function marked JUMPING, JUMP is a tail call, even in a debug build. POWER's compilers make
 * none through a pointer. */
#ifdef __powerpc64__
#define MPITIME_CAN_JUMP 0
#else
#define MPITIME_CAN_JUMP 1
#endif
#if !MPITIME_CAN_JUMP
#define MPITIME_JUMPING
#define MPITIME_JUMP return
#elif defined(__clang__)
#define MPITIME_JUMPING
#define MPITIME_JUMP __attribute__((musttail)) return
#else
#define MPITIME_JUMPING __attribute__((optimize("O2")))
#define MPITIME_JUMP return
#endif

/* For a field with one writer and readers on other threads. Both compile to plain moves. */
#define MPITIME_PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define MPITIME_POKE(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELAXED)

/* For a field through which other threads find data that was written before it. */
#define MPITIME_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define MPITIME_PUBLISH(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)

struct mpitime_error {
    char text[1024];
};

/* Fills `error` and returns `code`. */
int mpitime_fail(struct mpitime_error *error, int code, const char *format, ...) MPITIME_PRINTF(3);

/* Prints "mpitime: ...\n" on standard error, in one write and harmless to a terminal. */
void mpitime_say(const char *format, ...) MPITIME_PRINTF(1);

/* A "shortage" is a failed allocation after which the caller continues. Buffers note their own.
 * Code that prints or writes a result checks the count, so that an incomplete result is marked. */
void mpitime_shortage_note(void);
unsigned mpitime_shortages(void);

/* As calloc(), and a failure is a shortage. */
void *mpitime_allocate(size_t count, size_t size);

/* If there has been a shortage, says so, once. */
void mpitime_shortage_tell(void);

/* It spares the calls of strlen and strncmp, since hooks ask this of every import. */
static inline bool mpitime_starts_with(const char *text, const char *start)
{
    while (*start && *start == *text) {
        start++, text++;
    }
    return !*start;
}

#endif
