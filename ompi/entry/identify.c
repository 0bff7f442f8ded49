/* Tells whether the MPI in this process is the one that we were built for. */
#include "ompi/entry/identify.h"
#include "ompi/entry/lookup.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_VERSION = 1 << 16 /* well above MPICH's MPI_MAX_LIBRARY_VERSION_STRING, the largest */
};

void mpitime_mpi_name(const char *library_version, char *name, size_t size)
{
    static const char blanks[] = " \t:";
    size_t length = 0;
    name[0] = '\0';
    for (const char *word = library_version; length < size;) {
        word += strspn(word, blanks);
        word += word[0] == 'v' && isdigit((unsigned char)word[1]);
        int word_length = (int)strcspn(word, " \t:,\n");
        if (word_length == 0) {
            return;
        }
        if (strncasecmp(word, "version", strlen("version")) != 0) {
            length += (size_t)snprintf(name + length, size - length, "%s%.*s", length ? " " : "",
                                       word_length, word);
        }
        if (isdigit((unsigned char)word[0])) {
            return;
        }
        word += word_length;
    }
}

bool mpitime_mpi_names_match(const char *name, const char *other)
{
    return strncmp(name, other, strcspn(name, ".") + 1) == 0;
}

int mpitime_mpi_identify(void *scope, char *name, size_t size, struct mpitime_error *error)
{
    int (*get_version)(char *, int *) = mpitime_lookup_next("PMPI_Get_library_version", scope);
    char *version = get_version ? calloc(LONGEST_VERSION, 1) : NULL;
    if (version) {
        get_version(version, &(int){0});
    }
    mpitime_mpi_name(version ? version : "an unknown MPI", name, size);
    free(version);

    char built_for[128];
    mpitime_mpi_name(MPITIME_MPI_VERSION, built_for, sizeof built_for);

    /* libmpitime-mpi needs a library of this soname. Unless that is the one in use, loading it
     * would bring in a second MPI. */
    void *library = dlopen(MPITIME_MPI_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    bool same_library =
        library && dlsym(library, "PMPI_Init") == mpitime_lookup_next("PMPI_Init", scope);
    if (same_library && mpitime_mpi_names_match(name, built_for)) {
        return 0;
    }
    return mpitime_fail(error, ENOTSUP,
                        "this program uses %s, but mpitime was built for %s (" MPITIME_MPI_SONAME
                        "). Build one with MPICC set to that MPI's compiler",
                        name, built_for);
}
