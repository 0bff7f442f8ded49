/* The memory in which call trees live. */
#include "opal/record/journal.h"
#include "opal/util/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    LARGEST_RANGE = 1 << 30,
    SHARE_OF_LIMIT = 16, /* of a limited address space, we take at most this part */
    STEP = 64 * 1024,    /* a multiple of every page size */
};

char *mpitime_journal_base;

static struct {
    size_t reserved, mapped, used;
    struct mpitime_kept_file file;
} journal;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

static rlim_t limit_of(unsigned resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void open_file(void)
{
    int file = memfd_create("mpitime-journal", MFD_CLOEXEC);
    if (file >= 0) {
        mpitime_file_keep(&journal.file, file);
        close(file);
    }
}

/* Blocks are allocated before they are touched: a page that the file can't get is a SIGBUS, and a
 * file past the size limit a SIGXFSZ. Without the file we go on in memory that only we can read. */
static bool map_up_to(size_t end)
{
    char *start = mpitime_journal_base + journal.mapped;
    size_t length = end - journal.mapped;
    int file = mpitime_file_kept(&journal.file);
    bool shared = file >= 0 && end <= limit_of(RLIMIT_FSIZE) &&
                  fallocate(file, 0, (off_t)journal.mapped, (off_t)length) == 0;
    bool mapped = shared ? mmap(start, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                                (off_t)journal.mapped) != MAP_FAILED
                         : mprotect(start, length, PROT_READ | PROT_WRITE) == 0;
    if (mapped) {
        journal.mapped = end;
    } else {
        journal.reserved = journal.mapped; /* a failed MAP_FIXED may have left a hole */
    }
    return mapped;
}

int mpitime_journal_open(struct mpitime_error *error)
{
    size_t size = MPITIME_MIN(limit_of(RLIMIT_AS) / SHARE_OF_LIMIT, (rlim_t)LARGEST_RANGE);
    size = round_up(size, STEP);
    void *range = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range != MAP_FAILED) {
        mpitime_journal_base = range;
        journal.reserved = size;
        open_file();
        if (mpitime_journal_allocate(sizeof(struct mpitime_journal_header), MPITIME_CACHE_LINE)) {
            return 0;
        }
    }
    return mpitime_fail(error, ENOMEM, "there is no memory for the call trees");
}

void *mpitime_journal_allocate(size_t size, size_t alignment)
{
    size_t start = round_up(journal.used, alignment);
    size_t end = start + size;
    if (end > journal.mapped) {
        size_t wanted = round_up(MPITIME_MAX(end, journal.mapped + journal.mapped / 4), STEP);
        if (end > journal.reserved || !map_up_to(MPITIME_MIN(wanted, journal.reserved))) {
            return NULL;
        }
    }
    journal.used = end;
    return mpitime_journal_base + start;
}

void mpitime_journal_detach(void)
{
    mpitime_file_release(&journal.file);
    if (journal.mapped > 0) {
        /* Private zeros, in case the fork came from a callback inside one of our wrappers. */
        (void)mmap(mpitime_journal_base, journal.mapped, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    }
}
