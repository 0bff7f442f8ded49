/* The records of this process's threads. Of those that have ended, the most telling are kept, and
 * the others summed up, so that their records can be used again. */
#include "opal/threads/roster.h"
#include "opal/record/region.h"
#include "opal/threads/sites.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct {
    bool started;
    pthread_key_t exit_key;
    uint32_t *last_link;
    uint32_t next_id;
    struct mpitime_thread_record *main, *sums;
    struct mpitime_thread_record *first_free; /* linked by `argument` */
    struct mpitime_thread_record *ended[MPITIME_MOST_THREADS];
    size_t ended_count;
} roster;

static struct mpitime_thread_record no_more;
static _Thread_local struct mpitime_thread_record *own __attribute__((tls_model("initial-exec")));

bool mpitime_roster_is_kept(void)
{
    return MPITIME_ACQUIRE(roster.started) && MPITIME_PEEK(mpitime_recorder.running);
}

/* This and the next few need the recorder's lock. */
static struct mpitime_thread_record *take(uint32_t flags)
{
    struct mpitime_thread_record *record = roster.first_free;
    if (record) {
        roster.first_free = record->argument;
    } else if ((record = mpitime_journal_allocate(sizeof *record, MPITIME_CACHE_LINE))) {
        MPITIME_PUBLISH(*roster.last_link, mpitime_journal_offset(record));
        roster.last_link = &record->next;
    } else {
        mpitime_recorder_note_limit(MPITIME_LIMIT_MEMORY);
        return NULL;
    }
    *record = (struct mpitime_thread_record){.next = record->next,
                                             .id = roster.next_id++,
                                             .flags = flags,
                                             .start = mpitime_recorder_now()};
    MPITIME_PUBLISH(record->count, 1);
    return record;
}

static void release(struct mpitime_thread_record *record)
{
    MPITIME_PUBLISH(record->count, 0);
    record->argument = roster.first_free;
    roster.first_free = record;
}

static bool tells_less(const struct mpitime_thread_record *one,
                       const struct mpitime_thread_record *other)
{
    uint64_t waits[] = {one->waited[MPITIME_WAIT_LOCK], other->waited[MPITIME_WAIT_LOCK]};
    return waits[0] != waits[1] ? waits[0] < waits[1]
                                : one->end - one->start < other->end - other->start;
}

static void sum_up(struct mpitime_thread_record *record)
{
    struct mpitime_thread_record *sums = roster.sums;
    sums->flags |= record->flags & MPITIME_THREAD_FOUND;
    sums->end += record->end - record->start;
    for (int sort = 0; sort < MPITIME_WAIT_SORTS; sort++) {
        sums->waited[sort] += record->waited[sort];
    }
    sums->count++;
    release(record);
}

static void keep_or_sum_up(struct mpitime_thread_record *record)
{
    if (roster.ended_count < MPITIME_MOST_THREADS) {
        roster.ended[roster.ended_count++] = record;
        return;
    }
    for (size_t i = 0; i < roster.ended_count; i++) {
        if (tells_less(roster.ended[i], record)) {
            struct mpitime_thread_record *lesser = roster.ended[i];
            roster.ended[i] = record;
            record = lesser;
        }
    }
    sum_up(record);
}

static void note_name(struct mpitime_thread_record *record, const char name[16])
{
    if (strncmp(name, record->first_name, sizeof record->first_name) != 0) {
        memcpy(record->name, name, sizeof record->name);
    }
}

void mpitime_roster_read_own_name(struct mpitime_thread_record *record)
{
    char name[sizeof record->name] = "";
    if (prctl(PR_GET_NAME, name) == 0 && strncmp(name, record->first_name, sizeof name) != 0 &&
        mpitime_recorder_lock()) {
        note_name(record, name);
        mpitime_recorder_unlock();
    }
}

static void read_name_of(pid_t task, char name[16])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", (int)task);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        ssize_t got = read(file, name, 16);
        name[MPITIME_MAX(got, 1) - 1] = '\0';
        close(file);
    }
}

void mpitime_roster_read_names(void)
{
    for (uint32_t offset = mpitime_journal_header()->first_thread; offset;) {
        struct mpitime_thread_record *record = mpitime_journal_at(offset);
        char name[sizeof record->name] = "";
        if (record->count > 0 && record->task && !(record->flags & MPITIME_THREAD_ENDED)) {
            read_name_of(record->task, name);
        }
        if (*name) {
            note_name(record, name);
        }
        offset = record->next;
    }
}

static void leave(void *value)
{
    struct mpitime_thread_record *record = value;
    own = &no_more;
    if (!mpitime_roster_is_kept()) {
        return;
    }
    mpitime_roster_read_own_name(record);
    if (mpitime_recorder_lock()) {
        record->end = mpitime_recorder_now();
        MPITIME_PUBLISH(record->flags, record->flags | MPITIME_THREAD_ENDED);
        if (record != roster.main) {
            keep_or_sum_up(record);
        }
        mpitime_recorder_unlock();
    }
}

int mpitime_roster_start(void)
{
    roster.last_link = &mpitime_journal_header()->first_thread;
    roster.main = take(MPITIME_THREAD_MAIN);
    roster.sums = take(MPITIME_THREAD_FOLDED | MPITIME_THREAD_ENDED);
    if (!roster.main || !roster.sums || pthread_key_create(&roster.exit_key, leave) != 0) {
        mpitime_journal_header()->first_thread = 0;
        return ENOMEM;
    }
    roster.sums->count = 0;
    roster.sums->start = 0;
    roster.next_id = 1;
    roster.main->task = getpid();
    read_name_of(getpid(), roster.main->first_name);
    MPITIME_PUBLISH(roster.started, true);
    return 0;
}

struct mpitime_thread_record *mpitime_roster_own(void)
{
    if (!own && (!mpitime_thread_is_impatient || roster.exit_key < MPITIME_PLAIN_KEYS) &&
        mpitime_recorder_lock()) {
        pid_t task = (pid_t)syscall(SYS_gettid);
        own = task == roster.main->task ? roster.main : take(MPITIME_THREAD_FOUND);
        if (own) {
            own->task = task;
            pthread_setspecific(roster.exit_key, own);
        }
        mpitime_recorder_unlock();
    }
    return own == &no_more ? NULL : own;
}

struct mpitime_thread_record *mpitime_roster_expect(void *function, void *argument)
{
    const struct mpitime_thread_record *creator = mpitime_roster_own();
    const struct mpitime_lane *lane = mpitime_thread_lane;
    bool by_mpi = (creator && (creator->flags & MPITIME_THREAD_MPI)) ||
                  mpitime_innermost_kind(lane) != MPITIME_KIND_USER;
    uint32_t routine = mpitime_site_of_start(function);
    struct mpitime_thread_record *record = NULL;
    if (mpitime_recorder_lock()) {
        record = take(by_mpi ? MPITIME_THREAD_MPI : 0);
        if (record) {
            record->routine = routine;
            record->function = function;
            record->argument = argument;
            prctl(PR_GET_NAME, record->first_name); /* which the new thread inherits */
        }
        mpitime_recorder_unlock();
    }
    return record;
}

void mpitime_roster_arrive(struct mpitime_thread_record *record)
{
    if (mpitime_recorder_lock()) {
        own = record;
        record->task = (pid_t)syscall(SYS_gettid);
        pthread_setspecific(roster.exit_key, record);
        mpitime_recorder_unlock();
    }
}

void mpitime_roster_cancel(struct mpitime_thread_record *record)
{
    if (mpitime_recorder_lock()) {
        release(record);
        mpitime_recorder_unlock();
    }
}
