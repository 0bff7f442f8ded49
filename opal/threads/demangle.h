/* The names of C++ functions, as their authors wrote them. It takes C++'s own library to do that.
 */
#ifndef MPITIME_THREADS_DEMANGLE_H
#define MPITIME_THREADS_DEMANGLE_H

/* Looks for that library among those of a scope of dlsym(). */
void mpitime_demangler_find(void *scope);

/* Loads it, if it is installed. Not for use inside a job. */
void mpitime_demangler_load(void);

/* `text` with its last word made readable, for the caller to free; or null if that can't be done.
 */
char *mpitime_demangle(const char *text);

#endif
