/* An allocator to preload, which takes two locks, and often gives way while it holds them. */
#include <pthread.h>
#include <sched.h>
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

static pthread_mutex_t outer[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;

__attribute__((noinline)) static void enter_allocator(int which)
{
    static unsigned calls;
    pthread_mutex_lock(&outer[which]);
    pthread_mutex_lock(&inner);
    if (++calls % 512 == 0) {
        sched_yield();
    }
}

static void *leave(int which, void *block)
{
    pthread_mutex_unlock(&inner);
    pthread_mutex_unlock(&outer[which]);
    return block;
}

void *malloc(size_t size)
{
    enter_allocator(0);
    return leave(0, __libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    enter_allocator(0);
    return leave(0, __libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    enter_allocator(0);
    return leave(0, __libc_realloc(block, size));
}

void free(void *block)
{
    enter_allocator(1);
    __libc_free(block);
    leave(1, NULL);
}
