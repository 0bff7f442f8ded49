/* Getting our settings and our library through a launcher, to ranks on any node. */
#ifndef MPITIME_COMMAND_LAUNCHER_H
#define MPITIME_COMMAND_LAUNCHER_H

#include "ompi/tools/mpitime/run/program.h"

/* `mpitime --agent NAME=VALUE... -- COMMAND...` is what Open MPI's launchers start in place of each
 * rank. It is private: its form may change with any release. */
#define AGENT_FLAG "--agent"

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_OPEN_MPI, /* has an exec agent */
    LAUNCHER_HYDRA,    /* MPICH's; passes on the environment, unless told otherwise */
    LAUNCHER_OTHER     /* srun, or a site's script: gets both the agent and the environment */
};

enum launcher launcher_of(const char *path);

/* Assigns the parameters of ours that the launcher's words set by --mca, so they can be checked. */
void launcher_take_parameters(char **words, struct mpitime_buffer *warnings);

/* Gives an MCA parameter a value for the launcher, in the environment and on its command line.
 * `value` must last. */
void launcher_set_parameter(char **words, const char *name, char *value);

/* Makes us the exec agent of any Open MPI launcher that this process goes on to start, in front of
 * the user's own. `settings` is a list of NAME=VALUE for the ranks' environment. `words` is the
 * launcher's command line, which may be changed, or null. */
void launcher_install_agent(const struct installation *installation,
                            const struct mpitime_buffer *settings, char **words);

/* In the agent: puts the settings into the environment, and returns the words after them. */
char **launcher_agent_take_settings(char **words);

/* A command line for Hydra that gives the ranks our library and `settings`, whatever else it says
 * about their environment. It lasts as long as the process. */
char **launcher_hydra_words(const struct installation *installation,
                            const struct mpitime_buffer *settings, char **words);

#endif
