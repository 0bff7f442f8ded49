/* What the Fortran and Python modules call besides mpitime.h. It is part of the ABI, since programs
 * compile the Fortran module into themselves.
 *
 * A `text` has `length` bytes and no terminator. Blanks at its end are no part of the name.
 */
#ifndef MPITIME_BINDINGS_BINDING_H
#define MPITIME_BINDINGS_BINDING_H

#include <stddef.h>

void mpitime_binding_begin(const char *text, size_t length);
void mpitime_binding_end(const char *text, size_t length);
void mpitime_binding_phase(const char *text, size_t length);
void mpitime_binding_phase_end(void);

/* mpitime_report(), by the communicator's Fortran handle. ENOTSUP if we are on but don't time this
 * process's MPI. */
int mpitime_binding_report(int handle, const char *output);

#endif
