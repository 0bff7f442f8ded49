/* The command's subcommands, and what they share. */
#ifndef MPITIME_COMMAND_H
#define MPITIME_COMMAND_H

#include "opal/mca/base/parameter.h"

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

/* The flags that set no parameter. */
enum own_flag {
    FLAG_JSON,
    FLAG_DIR,
    FLAG_JOB,
    FLAG_ONCE,
    FLAG_STALL,
    FLAG_FILTER,
    FLAG_SORT,
    FLAG_DEPTH,
    FLAG_TOTALS,
    FLAG_COUNT
};

struct options {
    unsigned parameters; /* in: a bit for each parameter whose flag is allowed */
    unsigned flags;      /* in: likewise for the others */
    bool in_any_order;   /* in: options may follow operands */
    bool help;
    const char *given[FLAG_COUNT]; /* a flag's value, "" if it takes none, or null */
    struct mpitime_buffer filters; /* a list of strings, from every --filter */
    char **operands;               /* ends with null */
};

#define OPTION_BIT(id) (1U << (id))
#define ALL_OPTIONS (OPTION_BIT(MPITIME_PARAMETER_COUNT) - 1)

/* Assigns the parameters that `words` have flags for. Says what is wrong, if anything is. */
int options_parse(char **words, struct options *options);

#endif
