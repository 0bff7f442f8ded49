/* A library to preload, under which the raw monotonic clock gains a part in a thousand. */
#include <dlfcn.h>
#include <time.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*next)(clockid_t, struct timespec *);
    if (!next) {
        next = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int result = next(clock, time);
    if (clock == CLOCK_MONOTONIC_RAW) {
        long long nanoseconds = time->tv_sec * 1000000000LL + time->tv_nsec;
        nanoseconds += nanoseconds / 1000;
        *time = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    }
    return result;
}
