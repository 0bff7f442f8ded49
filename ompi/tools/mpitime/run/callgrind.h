/* Starting a program under valgrind, for the callgrind timer. */
#ifndef MPITIME_COMMAND_CALLGRIND_H
#define MPITIME_COMMAND_CALLGRIND_H

#include "opal/util/base.h"

/* Whether the parameter `timer`, with this value, asks for it. Null does not. */
bool callgrind_is_requested(const char *timer);

/* Whether the environment asks for it, and this process is not under valgrind already. */
bool callgrind_is_due(void);

/* Runs the program `name` with the arguments after words[0]. Returns only if that fails, with an
 * errno value. */
int callgrind_execute(const char *name, char **words);

#endif
