/* Preloaded, it fails allocations that mpitime's own code asks for, and no others.
 *
 * FAIL_IN    the process: "command", "agent 1" (the command before it becomes a rank), or "rank 1"
 * FAIL_FROM  the first allocation to fail, from 1, and FAIL_TO the last; without them none fails
 * FAIL_LOG   a file that gets a line for each that fails, or without FAIL_FROM, for each that is
 *            asked for. Lines are equal if the calls that led there are.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 8
};

static bool chosen;
static long first, last, asked;
static const char *log_path;

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

__attribute__((constructor)) static void choose(void)
{
    const char *rank = setting("OMPI_COMM_WORLD_RANK", getenv("PMI_RANK"));
    bool command = strcmp(program_invocation_short_name, "mpitime") == 0;
    char role[32] = "command";
    if (rank || !command) {
        (void)snprintf(role, sizeof role, "%s %s", command ? "agent" : "rank", rank ? rank : "0");
    }
    first = strtol(setting("FAIL_FROM", "0"), NULL, 10);
    last = strtol(setting("FAIL_TO", "0"), NULL, 10);
    log_path = setting("FAIL_LOG", "/dev/null");
    backtrace(&(void *){NULL}, 1); /* its first call loads a library */
    chosen = strcmp(role, setting("FAIL_IN", "")) == 0;
}

/* The name of the file of ours that holds this code, or NULL. */
static const char *ours(void *code, size_t *offset)
{
    struct dl_find_object found;
    if (_dl_find_object(code, &found) != 0) {
        return NULL;
    }
    const char *slash = strrchr(found.dlfo_link_map->l_name, '/');
    const char *name = slash ? slash + 1 : program_invocation_short_name;
    *offset = (size_t)code - found.dlfo_link_map->l_addr - 1;
    return strstr(name, "mpitime") ? name : NULL;
}

static void log_calls(void)
{
    void *frames[MOST_FRAMES];
    char line[MOST_FRAMES * 64];
    int length = 0;
    for (int i = 0, count = backtrace(frames, MOST_FRAMES); i < count; i++) {
        size_t offset = 0;
        const char *name = ours(frames[i], &offset);
        length += name ? snprintf(line + length, 63, "%.32s+%#zx ", name, offset) : 0;
    }
    line[length++] = '\n';
    int file = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0 || write(file, line, (size_t)length) != length) {
        abort();
    }
    close(file);
}

static bool fails(void *caller, int error)
{
    if (!chosen || !ours(caller, &(size_t){0})) {
        return false;
    }
    long number = __atomic_add_fetch(&asked, 1, __ATOMIC_RELAXED);
    bool failing = number >= first && number <= last;
    if (failing || first == 0) {
        log_calls();
    }
    if (failing) {
        errno = error;
    }
    return failing;
}

#define FAILS(error) fails(__builtin_return_address(0), error)
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* glibc's own, by other names, since dlsym() allocates. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *malloc(size_t size)
{
    return FAILS(ENOMEM) ? NULL : real_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return FAILS(ENOMEM) ? NULL : real_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return FAILS(ENOMEM) ? NULL : real_realloc(block, size);
}

void *reallocarray(void *block, size_t count, size_t size)
{
    return FAILS(ENOMEM) ? NULL : real_realloc(block, count * size);
}

char *strdup(const char *text)
{
    return FAILS(ENOMEM) ? NULL : strndup(text, strlen(text));
}

int asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = FAILS(ENOMEM) ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

int setenv(const char *name, const char *value, int replace)
{
    return FAILS(ENOMEM) ? -1 : NEXT(setenv)(name, value, replace);
}

DIR *opendir(const char *path)
{
    return FAILS(ENOMEM) ? NULL : NEXT(opendir)(path);
}

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    return FAILS(ENOMEM) ? MAP_FAILED : mmap64(address, length, protection, flags, file, offset);
}

/* Making reserved memory writable is what commits it. */
int mprotect(void *address, size_t length, int protection)
{
    return protection & PROT_WRITE && FAILS(ENOMEM)
               ? -1
               : (int)syscall(SYS_mprotect, address, length, protection);
}

int fallocate(int file, int mode, off_t offset, off_t length)
{
    return FAILS(ENOSPC) ? -1 : fallocate64(file, mode, offset, length);
}

int ftruncate(int file, off_t length)
{
    return FAILS(ENOSPC) ? -1 : ftruncate64(file, length);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
