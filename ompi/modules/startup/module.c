/* Times the steps of MPI_Init and MPI_Finalize, by probes in the import slots of MPI's own objects.
 */
#include "ompi/pmpi/module.h"
#include "ompi/comm/objects.h"
#include "ompi/modules/startup/probe.h"
#include "ompi/modules/startup/section.h"
#include "ompi/modules/startup/startup.h"
#include "ompi/pmpi/job.h"
#include "opal/interpose/hooks.h"
#include "opal/util/hash.h"

#include <dlfcn.h>

/* None may take more than six arguments, which rules out PMIx_Register_event_handler. */
static const struct target {
    const char *symbol;
    mpitime_probe_handler *handle;
    const char *step; /* null for the symbol */
    bool reads_layouts;
} targets[] = {
#define STEP(symbol)                                                                               \
    {                                                                                              \
#symbol, mpitime_probe_step, NULL, false                                                   \
    }
    {"mca_base_framework_register", mpitime_probe_framework, "register", true},
    {"mca_base_framework_open", mpitime_probe_framework, "open", true},
    {"mca_base_framework_close", mpitime_probe_framework, "close", true},
    {"mca_base_component_repository_open", mpitime_probe_component_file, NULL, true},
    {"PMIx_Commit", mpitime_probe_step, NULL, true},
    {"PMIx_Fence", mpitime_probe_step, MPITIME_FENCE_NAME, true},
    {"PMIx_Fence_nb", mpitime_probe_fence, MPITIME_FENCE_NAME, true},
    STEP(PMIx_Init),
    STEP(PMIx_Finalize),
    STEP(PMIx_Get),
    STEP(hwloc_topology_init),
    STEP(hwloc_topology_load),
    STEP(hwloc_shmem_topology_adopt),
    STEP(opal_init),
    STEP(opal_init_util),
    STEP(opal_finalize),
    STEP(orte_init),
    STEP(orte_finalize),
    STEP(ompi_rte_init),
    STEP(ompi_rte_finalize),
    STEP(ompi_mpi_instance_init),
    STEP(ompi_mpi_instance_finalize),
    STEP(ompi_mtl_base_select),
    STEP(mca_btl_base_select),
    STEP(mca_pml_base_select),
    STEP(mca_coll_base_comm_select),
};

/* A Bloom filter that quickly rejects most of MPI's thousands of imports. */
static uint64_t filter[16];

static uint32_t filter_bit(const char *symbol)
{
    return mpitime_hash_text(symbol, strlen(symbol)) % (64 * MPITIME_COUNT(filter));
}

/* What each target's slot would be bound to, if it has been looked up. */
static void *definitions[MPITIME_COUNT(targets)];

struct pass {
    uintptr_t first; /* the address of the object to start at; 0 once it has been reached */
    bool is_pmix;    /* the present object; only its calls of hwloc get probes */
    bool unbound[MPITIME_COUNT(targets)];
};

static void *choose_probe(const struct mpitime_import *import, void *context)
{
    struct pass *pass = context;
    uint32_t bit = filter_bit(import->name);
    if (!(filter[bit / 64] >> bit % 64 & 1) ||
        (pass->is_pmix && strncmp(import->name, "hwloc_", strlen("hwloc_")) != 0)) {
        return NULL;
    }
    for (size_t i = 0; i < MPITIME_COUNT(targets); i++) {
        const struct target *target = &targets[i];
        if (strcmp(import->name, target->symbol) == 0 &&
            (!target->reads_layouts || mpitime_startup_sees_components())) {
            void *original = mpitime_import_target(import);
            original = original ? original : definitions[i];
            pass->unbound[i] |= !original;
            const char *step = target->step ? target->step : target->symbol;
            return mpitime_probe_make((struct mpitime_probe){original, target->handle, step, NULL});
        }
    }
    return NULL;
}

static bool wants_probes(const struct link_map *object, void *context)
{
    struct pass *pass = context;
    pass->first = object->l_addr == pass->first ? 0 : pass->first;
    if (pass->first) {
        return false;
    }
    pass->is_pmix = mpitime_object_is_named(object, (const char *[]){"libpmix", NULL});
    return pass->is_pmix || mpitime_object_is_mpi(object);
}

/* dlsym can't be called while hooks are applied, so slots that need it take a second pass. */
static void probe_objects(uintptr_t first)
{
    struct pass pass = {.first = first};
    struct mpitime_hook_set set = {.wants = wants_probes, .choose = choose_probe, .context = &pass};
    mpitime_hooks_apply(&set);
    bool found_more = false;
    for (size_t i = 0; i < MPITIME_COUNT(targets); i++) {
        if (pass.unbound[i] && (definitions[i] = dlsym(RTLD_DEFAULT, targets[i].symbol))) {
            found_more = true;
        }
    }
    if (found_more) {
        pass.first = first;
        mpitime_hooks_apply(&set);
    }
}

void mpitime_startup_probe_new_objects(const void *in_first)
{
    const struct link_map *object = mpitime_object_at(in_first);
    if (object) {
        probe_objects(object->l_addr);
    }
}

/* Plants the probes, the first time, and times the steps of the calling thread. */
static void watch(void)
{
    static bool planted;
    if (!planted) {
        planted = true;
        for (size_t i = 0; i < MPITIME_COUNT(targets); i++) {
            uint32_t bit = filter_bit(targets[i].symbol);
            filter[bit / 64] |= UINT64_C(1) << bit % 64;
            definitions[i] = dlsym(RTLD_DEFAULT, targets[i].symbol);
        }
        mpitime_frameworks_start();
        probe_objects(0);
        dlerror();
    }
    mpitime_probes_activate(true);
}

static void unwatch(void)
{
    mpitime_probes_activate(false);
}

static void list_components(MPI_Comm comm, struct mpitime_result *result, struct mpitime_rank *own)
{
    (void)comm, (void)own;
    mpitime_startup_list_usable(MPITIME_COMPONENTS(result));
}

static void advise(struct mpitime_result *result)
{
    mpitime_startup_advise(result, mpitime_job.by_component);
}

const struct mpitime_mpi_module mpitime_mpi_module_startup = {
    .before_init = watch,
    .after_init = unwatch,
    .start = mpitime_startup_settle,
    .before_collection = list_components,
    .on_result = advise,
    .before_teardown = watch,
    .after_teardown = unwatch,
};
