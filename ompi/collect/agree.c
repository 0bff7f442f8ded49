/* Finds out whether all ranks have the same topic. */
#include "ompi/collect/agree.h"
#include "ompi/collect/roll_call.h"
#include "ompi/pmpi/bytes.h"
#include "opal/predict/clock.h"
#include "opal/trace/timeline.h"
#include "opal/util/clock.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

const char *mpitime_own_topic(void)
{
    return mpitime_virtual_is_on() ? "virtual" : mpitime_timeline_is_on() ? "trace" : NULL;
}

static const char *disagreement(void)
{
    return mpitime_virtual_is_on() ? "some ranks have another timer, or run without mpitime"
                                   : "some ranks are not traced";
}

#ifdef OPEN_MPI

bool mpitime_ranks_agree(const char **why_not)
{
    int size = (int)members(MPI_COMM_WORLD);
    int count = size > 1 ? mpitime_roll_call_count_alike() : 1;
    *why_not = count < 0 ? "MPI_Init made no full exchange, as with pmix_base_async_modex, so the "
                           "ranks can't tell each other's settings"
                         : disagreement();
    return count == size;
}

void mpitime_ranks_forget_agreement(void)
{
}

#else

/* Without PMIx there is the launcher's name service. Each rank publishes its name, and rank 0 looks
 * for them all. A name can be published only once, so the first verdict is everyone's, even if a
 * rank loses patience just as rank 0 decides. */
#define VERDICT "mpitime-agreed-" PACKAGE_VERSION
#define YES "yes"
#define NO "no"

enum {
    LEAST_NAP_NS = 1000000,
    LONGEST_NAP_NS = 900000000,
    NAP_NS_A_SECOND = 50000000 /* waited: all ranks ask one server, which rank 0 needs too */
};

/* Seconds. Ranks leave MPI_Init together, so only one that will never come is this late. */
static const double patience = 3;
static const double patience_a_rank = 0.01;

static char own_name[sizeof VERDICT + 32];
static const char *own_verdict; /* null unless this rank's stands */

struct handlers {
    MPI_Errhandler world, self;
};

/* Which of the two gets the errors of these calls depends on the version of MPI. */
static struct handlers return_errors(void)
{
    struct handlers saved;
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &saved.world);
    PMPI_Comm_get_errhandler(MPI_COMM_SELF, &saved.self);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return saved;
}

static void restore(struct handlers saved)
{
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, saved.world);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, saved.self);
    PMPI_Errhandler_free(&saved.world);
    PMPI_Errhandler_free(&saved.self);
}

/* `seconds` after `start`, it looks a last time. */
static bool await(const char *name, uint64_t start, double seconds, char *value)
{
    while (PMPI_Lookup_name(name, MPI_INFO_NULL, value) != MPI_SUCCESS) {
        double waited = mpitime_clock_seconds(start, mpitime_clock_now());
        if (waited >= seconds) {
            return false;
        }
        double nap = MPITIME_MIN(LEAST_NAP_NS + waited * NAP_NS_A_SECOND, LONGEST_NAP_NS);
        nanosleep(&(struct timespec){0, (long)nap}, NULL);
    }
    return true;
}

static void propose(const char *verdict)
{
    own_verdict =
        PMPI_Publish_name(VERDICT, MPI_INFO_NULL, verdict) == MPI_SUCCESS ? verdict : NULL;
}

static bool find_verdict(int rank, int size)
{
    char value[MPI_MAX_PORT_NAME];
    uint64_t start = mpitime_clock_now();
    double seconds = patience + patience_a_rank * size;
    if (rank == 0) {
        bool all = true;
        for (int other = 1; other < size && all; other++) {
            char name[sizeof own_name];
            snprintf(name, sizeof name, VERDICT "-%s-%d", mpitime_own_topic(), other);
            all = await(name, start, seconds, value);
        }
        propose(all ? YES : NO);
    } else if (!await(VERDICT, start, seconds + 1, value)) {
        propose(NO);
    }
    return await(VERDICT, start, 0, value) && strcmp(value, YES) == 0;
}

bool mpitime_ranks_agree(const char **why_not)
{
    int rank = own_rank(MPI_COMM_WORLD);
    int size = (int)members(MPI_COMM_WORLD);
    if (size == 1) {
        return true;
    }
    struct handlers saved = return_errors();
    snprintf(own_name, sizeof own_name, VERDICT "-%s-%d", mpitime_own_topic(), rank);
    bool published = PMPI_Publish_name(own_name, MPI_INFO_NULL, YES) == MPI_SUCCESS;
    *why_not = published ? disagreement()
                         : "the launcher's name service, through which the ranks tell each other's "
                           "settings, does not work";
    own_name[0] = published ? own_name[0] : '\0';
    bool all = published && find_verdict(rank, size);
    restore(saved);
    return all;
}

void mpitime_ranks_forget_agreement(void)
{
    struct handlers saved = return_errors();
    if (*own_name) {
        PMPI_Unpublish_name(own_name, MPI_INFO_NULL, YES);
    }
    if (own_verdict) {
        PMPI_Unpublish_name(VERDICT, MPI_INFO_NULL, own_verdict);
    }
    *own_name = '\0';
    own_verdict = NULL;
    restore(saved);
}

#endif
