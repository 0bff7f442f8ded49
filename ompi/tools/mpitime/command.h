/* The command's subcommands, and what they share. */
#ifndef MPITIME_COMMAND_H
#define MPITIME_COMMAND_H

#include "ompi/tools/mpitime/usage.h"

/* As for env(1). */
enum {
    DIFF_TROUBLE = 2, /* of diff, as for diff(1) */
    EXIT_TROUBLE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

struct options {
    bool help;
    const char *given[FLAG_COUNT]; /* a flag's value, "" if it takes none, or null */
    struct mpitime_buffer filters; /* a list of strings, from every --filter */
    char **operands;               /* ends with null */
};

/* Each returns the exit status. */
int command_run(const struct options *options);
int command_report(const struct options *options);
int command_diff(const struct options *options);
int command_info(const struct options *options);
int command_tune(const struct options *options);
int command_component(const struct options *options);
int command_top(const struct options *options);
int command_save(const struct options *options);
int command_agent(char **words);

/* Prints the help, and returns the exit status. */
int command_help(void);

/* Prints `text` on standard output, frees it, and returns the exit status. */
int command_print(struct mpitime_buffer *text);

/* For a subcommand that will write results itself. */
void command_add_formats(void);

/* For a subcommand that needs a few parameters, and leaves it to jobs to warn of the others. */
void command_load_parameters(void);

/* Assigns the parameters that `words` have flags for. Says what is wrong, if anything is. */
int options_parse(enum subcommand subcommand, char **words, struct options *options);

#endif
