/* Finds the function or region in which a late rank spends its extra time.
 *
 * The suspects are the rank's own regions and call stacks. Between `settle` and `name`, the sums of
 * those that are shared must be added up over all ranks, by their keys.
 */
#ifndef MPITIME_MODULES_WAITING_CULPRIT_H
#define MPITIME_MODULES_WAITING_CULPRIT_H

#include "opal/modules/waiting/section.h"

/* Times are seconds outside MPI, with the callees. */
struct mpitime_suspect_sums {
    uint64_t key;
    double usual;   /* on the ranks that are not late */
    double turn;    /* before an arrival that others waited for, less that before one that waited */
    double late;    /* the first of those two */
    double samples; /* behind that; for the whole rank, the ranks that are not late */
};

struct mpitime_suspect {
    struct mpitime_suspect_sums sums;
    double time;
    uint64_t samples;
    double error; /* of a region whose time is estimated */
    bool is_shared;
    bool calls_mpi; /* by its name */
    bool leads_to_mpi;
    bool is_quiet; /* a region without MPI calls, or within one */
    uint32_t kind_of_library;
};

/* Start one as {0}; without memory it stays so. The last suspect is the whole rank, and the others
 * are the paths of `tree`. */
struct mpitime_suspects {
    struct mpitime_tree tree;
    struct mpitime_suspect *at;
    size_t count;
    double period; /* of the samples */
    bool is_late;  /* all through the run; it is set before `settle` */
};

/* `result` is the rank's own. The paths of its stacks keep their numbers. */
void mpitime_suspects_start(struct mpitime_suspects *suspects, const struct mpitime_result *result,
                            double compute);

/* `seconds` is negative if the rank then waited. */
void mpitime_suspects_add_turn(struct mpitime_suspects *suspects, uint32_t stack, double seconds,
                               unsigned samples);

void mpitime_suspects_settle(struct mpitime_suspects *suspects,
                             const struct mpitime_rank_waiting *own);

/* Sets the rank's two names where the evidence is good, and adds them to `names`. */
void mpitime_suspects_name(const struct mpitime_suspects *suspects,
                           struct mpitime_rank_waiting *own, struct mpitime_keyed *names);

void mpitime_suspects_free(struct mpitime_suspects *suspects);

#endif
