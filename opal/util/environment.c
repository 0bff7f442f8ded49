/* What the environment says of this process. */
#include "opal/util/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *mpitime_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static long number(const char *name)
{
    const char *value = name ? mpitime_environment(name) : NULL;
    return value ? strtol(value, NULL, 10) : -1;
}

bool mpitime_environment_is_slurm_shell(void)
{
    const long first_special_step = 0xfffffff0;
    return mpitime_environment("SLURM_PTY_PORT") || number("SLURM_STEP_ID") >= first_special_step;
}

bool mpitime_environment_is_slurm_task(void)
{
    return mpitime_environment("SLURM_JOB_ID") && mpitime_environment("SLURM_STEP_ID") &&
           !mpitime_environment_is_slurm_shell() && !mpitime_environment("OMPI_COMM_WORLD_RANK") &&
           !mpitime_environment("MPI_LOCALRANKID");
}

struct mpitime_placement mpitime_environment_placement(void)
{
    /* mpirun may itself run under srun, so the nearest launcher comes first. A batch script has
     * SLURM_PROCID too, but no step. */
    static const struct {
        const char *sign, *rank, *local_rank, *size;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
         "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE"},
        {"SLURM_STEP_ID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_NTASKS"},
        {"PMIX_RANK", "PMIX_RANK", NULL, NULL},
    };
    for (size_t i = 0; i < MPITIME_COUNT(launchers); i++) {
        bool is_shell = strstr(launchers[i].sign, "SLURM") && mpitime_environment_is_slurm_shell();
        if (mpitime_environment(launchers[i].sign) && mpitime_environment(launchers[i].rank) &&
            !is_shell) {
            return (struct mpitime_placement){number(launchers[i].rank),
                                              number(launchers[i].local_rank),
                                              number(launchers[i].size)};
        }
    }
    return (struct mpitime_placement){-1, -1, -1};
}

const char *mpitime_environment_allocation(void)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    const char *id = NULL;
    for (size_t i = 0; i < MPITIME_COUNT(variables) && !id; i++) {
        id = mpitime_environment(variables[i]);
    }
    return id;
}

struct mpitime_start mpitime_environment_start(void)
{
    const char *value = mpitime_environment(MPITIME_VARIABLE_STARTED);
    char *rest = NULL;
    struct mpitime_start start = {0};
    if (value && strtol(value, &rest, 10) == getpid()) {
        start.by_command = true;
        start.date = strtoull(rest, &rest, 10);
        start.supervised = strtol(rest, NULL, 10) != 0;
    }
    return start;
}

void mpitime_environment_set(const char *name, const char *value)
{
    if (setenv(name, value, true) != 0) {
        mpitime_shortage_note();
    }
}
