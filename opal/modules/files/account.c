/* Finds the file behind a descriptor, and adds a call to its figures. */
#include "opal/modules/files/account.h"
#include "opal/record/region.h"
#include "opal/runtime/session.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 4096, /* a higher one is looked up at every call */
    CHECKS_A_SECOND = 1000,
    LONGEST_PATH = 1024, /* it lies on the stack, which may be a signal handler's */
    FREE_RECORDS = 128,  /* that any file may take */

    /* A file is known by the number of its record, counted from 1, or is one of these. */
    NO_FILE = 0,
    UNNAMED = -1
};

/* A descriptor may be closed and made again by calls that have no hook. So what is known of it
 * expires, and is then compared with the kernel's. */
static struct descriptor {
    uint64_t expires;
    uint64_t identity; /* a hash of the device and the inode, or 0 */
    int file;
    struct mpitime_file_use unnamed; /* so far, while the file has no record */
} descriptors[MOST_DESCRIPTORS];

static struct mpitime_files_block *block;
static pthread_t main_thread;

#define ADD(field, amount) __atomic_add_fetch(&(field), amount, __ATOMIC_RELAXED)
#define TAKE(field) __atomic_exchange_n(&(field), 0, __ATOMIC_RELAXED)

static struct mpitime_file_use take_use(struct mpitime_file_use *use)
{
    return (struct mpitime_file_use){TAKE(use->ticks), TAKE(use->read), TAKE(use->written)};
}

static void add_use(struct mpitime_file_use *into, struct mpitime_file_use use)
{
    ADD(into->ticks, use.ticks);
    if (use.read > 0) {
        ADD(into->read, use.read);
    }
    if (use.written > 0) {
        ADD(into->written, use.written);
    }
}

void mpitime_io_start(struct mpitime_files_block *new_block)
{
    for (size_t i = 0; i < MPITIME_PEEK(new_block->count); i++) {
        take_use(&new_block->files[i].use);
    }
    for (size_t i = 0; i < MOST_DESCRIPTORS && MPITIME_PEEK(new_block->count) >= FREE_RECORDS;
         i++) {
        take_use(&descriptors[i].unnamed);
    }
    for (int kind = 0; kind < MPITIME_IO_KINDS; kind++) {
        TAKE(new_block->kinds[kind].ticks);
        TAKE(new_block->kinds[kind].bytes);
    }
    TAKE(new_block->main_ticks[0]);
    TAKE(new_block->main_ticks[1]);
    MPITIME_POKE(main_thread, pthread_self());
    MPITIME_PUBLISH(block, new_block);
}

bool mpitime_io_is_on(void)
{
    if (!MPITIME_PEEK(mpitime_recorder.running) || !MPITIME_ACQUIRE(block)) {
        return false;
    }
    const struct mpitime_journal_header *header = mpitime_journal_header();
    return !MPITIME_PEEK(header->pause.paused) && !MPITIME_PEEK(header->life.finalize_start) &&
           (MPITIME_ACQUIRE(header->life.init_end) ||
            !(MPITIME_PEEK(header->flags) & MPITIME_JOURNAL_MPI));
}

const char *mpitime_io_mpi_call(void)
{
    const struct mpitime_thread_tree *tree = mpitime_own_tree;
    return mpitime_innermost_kind(tree) == MPITIME_KIND_MPI
               ? mpitime_key_record(mpitime_thread_node(tree, tree->stored.current)->key)->text
               : NULL;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* MPI-IO has files of its own for shared file pointers, and to test locks. */
static bool is_left_out(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash : path;
    return mpitime_starts_with(path, "/proc/") || mpitime_starts_with(path, "/sys/") ||
           mpitime_starts_with(path, "/dev/") || mpitime_starts_with(path, "/memfd:") ||
           (mpitime_io_mpi_call() && (strstr(name, ".locktest.") || strstr(name, ".shfp.") ||
                                      ends_with(name, ".lock") || ends_with(name, ".sm")));
}

/* The fuller the table, the more time a file must have taken to get a record: from 0.1 ms to 3 s.
 * So thousands of small files leave room for a heavy one that comes later. */
static bool deserves_record(uint32_t count, uint64_t ticks)
{
    return count < FREE_RECORDS || (count < MPITIME_MOST_RANK_FILES &&
                                    ticks >= (uint64_t)mpitime_journal_header()->rate / 10000
                                                 << (count - FREE_RECORDS) / 8);
}

/* Two threads may each make a record for one path. Whoever reads them adds those up. */
static int find_record(const char *path, uint64_t ticks)
{
    size_t length = strlen(path);
    uint32_t hash = mpitime_hash_text(path, length) | 1;
    const char *cut = length < sizeof block->files->path ? "" : "...";
    const char *end = *cut ? path + length - (sizeof block->files->path - sizeof "...") : path;
    uint32_t count = MPITIME_PEEK(block->count);
    for (uint32_t i = 0; i < count; i++) {
        const struct mpitime_file_record *record = &block->files[i];
        if (MPITIME_ACQUIRE(record->hash) == hash && strcmp(record->path + strlen(cut), end) == 0) {
            return (int)i + 1;
        }
    }
    while (deserves_record(count, ticks)) {
        if (__atomic_compare_exchange_n(&block->count, &count, count + 1, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
            stpcpy(stpcpy(block->files[count].path, cut), end);
            MPITIME_PUBLISH(block->files[count].hash, hash);
            return (int)count + 1;
        }
    }
    return UNNAMED;
}

__attribute__((noinline)) static int find_file(int number, uint64_t ticks)
{
    char link[32] = "/proc/self/fd/";
    char *digit = link + strlen(link);
    for (int rest = number; rest > 9; rest /= 10) {
        digit++;
    }
    for (int rest = number; *digit != '/'; rest /= 10) {
        *digit-- = (char)('0' + rest % 10);
    }
    char path[LONGEST_PATH];
    ssize_t length = readlink(link, path, sizeof path);
    if (length <= 0 || length == sizeof path) {
        return UNNAMED;
    }
    path[length] = '\0';
    if (ends_with(path, " (deleted)")) {
        path[(size_t)length - strlen(" (deleted)")] = '\0';
    }
    return *path != '/' || is_left_out(path) ? NO_FILE : find_record(path, ticks);
}

/* On a network file system, fstat() asks the server for the size, and may write dirty pages out. */
__attribute__((noinline)) static uint64_t identify(int number, unsigned *mode)
{
    struct statx brief;
    if (statx(number, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO, &brief) ==
        0) {
        *mode = brief.stx_mode;
        uint64_t device = (uint64_t)brief.stx_dev_major << 32 | brief.stx_dev_minor;
        return mpitime_hash_mix(mpitime_hash_mix(0, device), brief.stx_ino) | 1;
    }
    struct stat whole;
    if (errno != EBADF && fstat(number, &whole) == 0) { /* some containers forbid statx() */
        *mode = whole.st_mode;
        return mpitime_hash_mix(mpitime_hash_mix(0, whole.st_dev), whole.st_ino) | 1;
    }
    return 0;
}

static int check(struct descriptor *known, int number, uint64_t now, uint64_t ticks)
{
    unsigned mode = 0;
    uint64_t identity = identify(number, &mode);
    int file = NO_FILE;
    if (mpitime_session_is_forked()) { /* a child of vfork() has our memory, but other files */
        return NO_FILE;
    }
    if (identity && identity == MPITIME_ACQUIRE(known->identity)) {
        file = MPITIME_PEEK(known->file);
    } else {
        file = S_ISREG(mode) || S_ISDIR(mode) ? find_file(number, ticks) : NO_FILE;
        take_use(&known->unnamed);
        MPITIME_POKE(known->file, file);
        MPITIME_PUBLISH(known->identity, identity);
    }
    /* closedir() has no hook. */
    uint64_t period = (uint64_t)mpitime_journal_header()->rate / CHECKS_A_SECOND;
    MPITIME_PUBLISH(known->expires, identity && !S_ISDIR(mode) ? now + period : 0);
    return file;
}

static void add(int file, enum mpitime_io_kind kind, struct mpitime_file_use use, uint64_t now)
{
    MPITIME_POKE(mpitime_block_of(block)->alive, now);
    ADD(block->kinds[kind].ticks, use.ticks);
    ADD(block->kinds[kind].bytes, use.read + use.written);
    if (pthread_equal(pthread_self(), MPITIME_PEEK(main_thread))) {
        ADD(block->main_ticks[mpitime_io_mpi_call() != NULL], use.ticks);
    }
    if (file > 0) {
        add_use(&block->files[file - 1].use, use);
    }
}

/* Keeps the use of a file that has no record, until it has earned one. */
static void add_unnamed(struct descriptor *known, int number, struct mpitime_file_use use)
{
    add_use(&known->unnamed, use);
    uint64_t ticks = MPITIME_PEEK(known->unnamed.ticks);
    uint32_t count = MPITIME_PEEK(block->count);
    if (count < FREE_RECORDS || !deserves_record(count, ticks) ||
        deserves_record(count, ticks - use.ticks)) {
        return;
    }
    int saved = errno;
    int file = find_file(number, ticks);
    errno = saved;
    if (file > 0) {
        MPITIME_POKE(known->file, file);
        add_use(&block->files[file - 1].use, take_use(&known->unnamed));
    }
}

static uint64_t ticks_between(uint64_t start, uint64_t end)
{
    return (int64_t)(end - start) > 0 ? end - start : 0;
}

bool mpitime_io_count(int descriptor, enum mpitime_io_kind kind, uint64_t start, uint64_t now,
                      uint64_t bytes)
{
    if (descriptor < 0 || !mpitime_io_is_on()) {
        return false;
    }
    struct mpitime_file_use use = {ticks_between(start, now), kind == MPITIME_IO_READ ? bytes : 0,
                                   kind == MPITIME_IO_WRITE ? bytes : 0};
    struct descriptor spare = {0};
    struct descriptor *known = descriptor < MOST_DESCRIPTORS ? &descriptors[descriptor] : &spare;
    bool is_known = now < MPITIME_ACQUIRE(known->expires);
    int file = MPITIME_PEEK(known->file);
    if (!is_known) {
        int saved = errno;
        file = check(known, descriptor, now, use.ticks);
        errno = saved;
    }
    if (file != NO_FILE) {
        add(file, kind, use, now);
    }
    if (file == UNNAMED) {
        add_unnamed(known, descriptor, use);
    }
    return file != NO_FILE;
}

void mpitime_io_count_closed(int file, uint64_t start)
{
    if (mpitime_io_is_on()) {
        uint64_t now = mpitime_recorder_now();
        add(file, MPITIME_IO_OPEN, (struct mpitime_file_use){.ticks = ticks_between(start, now)},
            now);
    }
}

void mpitime_io_count_missing(const char *path, uint64_t start)
{
    if (mpitime_io_is_on() && !is_left_out(path)) {
        mpitime_io_count_closed(UNNAMED, start);
    }
}

int mpitime_io_forget(int descriptor)
{
    if (descriptor < 0 || descriptor >= MOST_DESCRIPTORS) {
        return NO_FILE;
    }
    struct descriptor *known = &descriptors[descriptor];
    MPITIME_POKE(known->expires, 0);
    return TAKE(known->identity) ? MPITIME_PEEK(known->file) : NO_FILE;
}
