/* The command's subcommands, and what they share. */
#ifndef MPITIME_COMMAND_H
#define MPITIME_COMMAND_H

#include "ompi/tools/mpitime/usage.h"

/* As for env(1). */
enum {
    EXIT_TROUBLE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Each takes the words after its name, and returns the exit status. */
int command_run(char **words);
int command_report(char **words);
int command_diff(char **words);
int command_info(char **words);
int command_tune(char **words);
int command_component(char **words);
int command_top(char **words);
int command_save(char **words);
int command_agent(char **words);

/* Prints the help, and returns the exit status. */
int command_help(void);

/* Prints `text` on standard output, frees it, and returns the exit status. */
int command_print(struct mpitime_buffer *text);

/* For a subcommand that will write results itself. */
void command_add_formats(void);

/* For a subcommand that needs a few parameters, and leaves it to jobs to warn of the others. */
void command_load_parameters(void);

struct options {
    bool help;
    const char *given[FLAG_COUNT]; /* a flag's value, "" if it takes none, or null */
    struct mpitime_buffer filters; /* a list of strings, from every --filter */
    char **operands;               /* ends with null */
};

/* Assigns the parameters that `words` have flags for. Says what is wrong, if anything is. */
int options_parse(enum subcommand subcommand, char **words, struct options *options);

#endif
