/* What the real timers' probes see of the kernel. */
#ifndef MPITIME_TEST_MACHINE_H
#define MPITIME_TEST_MACHINE_H

/* Moves the probes to a scratch /sys with this clock source; with none, for null. */
void pretend_clock_source(const char *source);

/* Has the probes trust every counter that deserves it. Only aarch64 needs help: an emulator shows
 * the clock source of its host, and the architecture itself vouches for the counter. */
void use_this_machine(void);

#endif
