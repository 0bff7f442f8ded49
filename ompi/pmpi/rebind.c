/* Reaches the wrappers by rewriting import slots, where exported names can't. */
#include "ompi/pmpi/fortran.h"
#include "ompi/pmpi/wrapper.h"
#include "opal/util/warnings.h"

static struct {
    mpitime_function *functions[MPITIME_CALL_COUNT];
    bool everywhere;
} rebinding;

struct pass {
    bool write; /* or only look */
    bool missed;
};

static bool rebind_import(const struct mpitime_import *import, void *context)
{
    struct pass *pass = context;
    bool profiling = import->name[0] == 'P';
    size_t call = 0;
    while (call < MPITIME_CALL_COUNT &&
           strcmp(mpitime_wrappers[call].name, import->name + profiling) != 0) {
        call++;
    }
    void *ours = call < MPITIME_CALL_COUNT ? (void *)rebinding.functions[call] : NULL;
    if (!ours || ours == (void *)mpitime_bare_calls[call] || *import->slot == ours ||
        import->defined_here) {
        return false;
    }
    /* A slot that leads elsewhere belongs to a serial stand-in for MPI. */
    const void *target = profiling ? NULL : mpitime_import_target(import);
    if (!target || target == (void *)mpitime_bare_calls[call]) {
        pass->missed |= !pass->write || mpitime_object_write(import->slot, ours) != 0;
    }
    return false;
}

/* Rebinds; or with `warnings`, only looks for what is not rebound. */
static void visit_objects(struct mpitime_buffer *warnings)
{
    bool write = !warnings;
    for (const struct link_map *object = mpitime_object_first(); object; object = object->l_next) {
        struct pass pass = {write, false};
        if (mpitime_object_is_fortran_binding(object)) {
            mpitime_imports_visit(object, "PMPI_", rebind_import, &pass);
        }
        if (rebinding.everywhere && !mpitime_object_is_mpi(object)) {
            mpitime_imports_visit(object, "MPI_", rebind_import, &pass);
        }
        if (pass.missed && !write) {
            mpitime_warn(warnings,
                         "MPI calls from %s are not timed, and count as compute: it was "
                         "loaded after MPI_Init, or could not be rebound.%s",
                         *object->l_name ? mpitime_object_name(object) : "the program",
                         rebinding.everywhere ? " The mpitime command sees more." : "");
        }
    }
}

void mpitime_wrappers_rebind(mpitime_function *const functions[MPITIME_CALL_COUNT], bool everywhere)
{
    memcpy(rebinding.functions, functions, sizeof rebinding.functions);
    rebinding.everywhere = everywhere;
    visit_objects(NULL);
}

static bool has_large_counts(const struct mpitime_import *import, void *unused)
{
    (void)unused;
    for (size_t call = 0; call < MPITIME_CALL_COUNT; call++) {
        size_t length = strlen(mpitime_wrappers[call].name);
        if (strncmp(import->name, mpitime_wrappers[call].name, length) == 0 &&
            strcmp(import->name + length, "_c") == 0) {
            return true;
        }
    }
    return false;
}

void mpitime_wrappers_warn_of_gaps(struct mpitime_buffer *warnings)
{
    visit_objects(warnings);
    /* A program that uses these tends to use nothing else, and would seem to do without MPI. */
    for (const struct link_map *object = MPI_VERSION >= 4 ? mpitime_object_first() : NULL; object;
         object = object->l_next) {
        if (!mpitime_object_is_mpi(object) && !mpitime_object_is_fortran_binding(object) &&
            !strstr(object->l_name, "libmpi") &&
            mpitime_imports_visit(object, "MPI_", has_large_counts, NULL)) {
            mpitime_warn(warnings, "The program has MPI 4's large-count calls, such as MPI_Send_c. "
                                   "Those are not timed, and count as compute.");
        }
    }
}
