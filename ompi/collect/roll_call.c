/* Finds out which ranks run with mpitime. */
#include "ompi/collect/roll_call.h"
#include "ompi/collect/agree.h"
#include "ompi/pmpi/bytes.h"
#include "ompi/startup/startup.h"

#include "opal/record/session.h"
#include "opal/util/environment.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Another version's collector would not understand ours, so its ranks count as off. */
#define KEY "mpitime.on." PACKAGE_VERSION

static char topic_key[sizeof KEY + 16];

enum {
    MOST_RANGES = 12,
    MOST_DIVIDED = 65536, /* ranks: to meet without some, each lists all, at 260 bytes a rank */
    UNLIKELY_TAG = 32749, /* Open MPI sends with it, where a forgotten receive could match */
    NAP_NS = 100000,
    PMIX_DONE_AT_ONCE = -157
};

static struct {
    bool answered, exchanged;
    struct mpitime_pmix_process process; /* of this job */
    int (*get)(const struct mpitime_pmix_process *, const char *, const struct mpitime_pmix_info *,
               size_t, struct mpitime_pmix_value **);
    int (*fence)(const struct mpitime_pmix_process *, size_t, const struct mpitime_pmix_info *,
                 size_t, void (*)(int, void *), void *);
    int asked;
    bool divided;
} roll;

static bool find_pmix(void)
{
    const char *job = mpitime_environment("PMIX_NAMESPACE");
    if (job && !roll.fence) {
        snprintf(roll.process.job, sizeof roll.process.job, "%s", job);
        roll.get = dlsym(RTLD_DEFAULT, "PMIx_Get");
        roll.fence = dlsym(RTLD_DEFAULT, "PMIx_Fence_nb");
    }
    return roll.get && roll.fence;
}

void mpitime_roll_call_answer(void)
{
    int (*put)(uint8_t, const char *, struct mpitime_pmix_value *) =
        dlsym(RTLD_DEFAULT, "PMIx_Put");
    if (!roll.answered && put && find_pmix()) {
        struct mpitime_pmix_value yes = {MPITIME_PMIX_BOOL, {.flag = true}};
        roll.answered = put(MPITIME_PMIX_GLOBAL, KEY, &yes) == 0;
        if (roll.answered && mpitime_own_topic()) {
            snprintf(topic_key, sizeof topic_key, KEY ".%s", mpitime_own_topic());
            put(MPITIME_PMIX_GLOBAL, topic_key, &yes);
        }
    }
}

void mpitime_roll_call_note_fence(const struct mpitime_pmix_info *settings, size_t count)
{
    for (size_t i = 0; settings && i < count; i++) {
        roll.exchanged |= roll.answered && strcmp(settings[i].key, "pmix.collect") == 0 &&
                          settings[i].value.type == MPITIME_PMIX_BOOL &&
                          settings[i].value.data.flag;
    }
}

/* Takes 25 to 100 us, which is why a large job asks only while it has to wait anyway. */
static bool has_put(int rank, const char *key)
{
    static const struct mpitime_pmix_info no_waiting = {
        "pmix.optional", 0, {MPITIME_PMIX_BOOL, {.flag = true}}};
    struct mpitime_pmix_value *value = NULL;
    roll.process.rank = (uint32_t)rank;
    bool found = roll.get(&roll.process, key, &no_waiting, 1, &value) == 0;
    free(value);
    return found;
}

static bool is_on(int rank)
{
    return has_put(rank, KEY);
}

static int world_size(void)
{
    int size = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

bool mpitime_roll_call_continue(int most)
{
    /* A rank that opened an MPI session first has missed its chance to answer. If any other has
     * answered, that one takes it to be off, and so it has to be. */
    bool can_ask =
        roll.answered ? roll.exchanged : mpitime_startup_sees_components() && find_pmix();
    int size = can_ask ? world_size() : 0;
    for (; most > 0 && roll.asked < size && size > 1 && !roll.divided; most--) {
        roll.divided |= is_on(roll.asked++) != roll.answered;
    }
    return roll.divided;
}

int mpitime_roll_call_count_alike(void)
{
    int count = 0;
    for (int rank = 0; roll.exchanged && rank < world_size(); rank++) {
        count += has_put(rank, topic_key);
    }
    return roll.exchanged ? count : -1;
}

static void warn_of_absent(const int *present, int count, int size)
{
    struct mpitime_buffer list = {0};
    int ranges = 0;
    for (int i = 0, first = 0; i <= count; first = i < count ? present[i] + 1 : 0, i++) {
        int last = (i < count ? present[i] : size) - 1;
        if (last >= first && ranges++ < MOST_RANGES) {
            mpitime_buffer_printf(&list, "%s%d", list.length ? ", " : "", first);
            if (last > first) {
                mpitime_buffer_printf(&list, "-%d", last);
            }
        }
    }
    mpitime_session_warn(
        "mpitime was off on rank%s %s%s. A node may have another parameter file, or "
        "lack this version of mpitime.",
        size - count == 1 ? "" : "s", mpitime_buffer_string(&list),
        ranges > MOST_RANGES ? " and more" : "");
    mpitime_buffer_free(&list);
}

static void note_end(int status, void *outcome)
{
    MPITIME_PUBLISH(*(int *)outcome, status == 0 ? 0 : EIO);
}

/* Outside MPI, since a rank that is still at work could take any message of ours for its own. */
static int wait_for(const struct mpitime_pmix_process *processes, int count)
{
    static int outcome;
    outcome = EINPROGRESS;
    int started = count > 1 ? roll.fence(processes, (size_t)count, NULL, 0, note_end, &outcome)
                            : PMIX_DONE_AT_ONCE;
    if (started != 0) {
        return started == PMIX_DONE_AT_ONCE ? 0 : EIO;
    }
    while (MPITIME_ACQUIRE(outcome) == EINPROGRESS) {
        /* Others may yet need this rank to make progress. */
        PMPI_Iprobe(0, 0, MPI_COMM_SELF, &(int){0}, MPI_STATUS_IGNORE);
        nanosleep(&(struct timespec){0, NAP_NS}, NULL);
    }
    return outcome;
}

static int create(const int *present, int count, MPI_Comm *comm)
{
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group some = MPI_GROUP_NULL;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); /* the program is done with it */
    PMPI_Comm_group(MPI_COMM_WORLD, &all);
    PMPI_Group_incl(all, count, present, &some);
    int result = PMPI_Comm_create_group(MPI_COMM_WORLD, some, UNLIKELY_TAG, comm);
    PMPI_Group_free(&some);
    PMPI_Group_free(&all);
    return result == MPI_SUCCESS ? 0 : EIO;
}

/* Rank 0 may be one of those that are off. */
static bool is_first_on(void)
{
    int rank = own_rank(MPI_COMM_WORLD);
    int first = 0;
    while (first < rank && !is_on(first)) {
        first++;
    }
    return first == rank;
}

int mpitime_roll_call_gather(MPI_Comm *comm)
{
    if (!roll.answered) {
        return ECANCELED;
    }
    int size = world_size();
    if (size > MOST_DIVIDED) {
        if (is_first_on()) {
            mpitime_say(
                "no report: mpitime was off on some ranks, and the job is too large for the "
                "others to meet without them.");
        }
        return ECANCELED;
    }
    int count = 0;
    int *present = calloc((size_t)size, sizeof *present);
    struct mpitime_pmix_process *processes = calloc((size_t)size, sizeof *processes);
    int status = present && processes ? 0 : ENOMEM;
    for (int rank = 0; rank < size && status == 0; rank++) {
        if (is_on(rank)) {
            processes[count] = roll.process;
            present[count++] = rank;
        }
    }
    if (status == 0) {
        warn_of_absent(present, count, size);
        status = count > 0 ? wait_for(processes, count) : EIO;
    }
    status = status ? status : create(present, count, comm);
    free(present);
    free(processes);
    return status;
}
