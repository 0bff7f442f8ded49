/* Leads the program's calls to our hooks, by rewriting its import slots. */
#include "opal/interpose/hooks.h"

#include <dlfcn.h>
#include <string.h>

enum {
    MOST_RETRIES = 64
};

static struct {
    struct mpitime_hook_set *first;

    /* Written under the loader's lock. */
    bool busy;
    const struct mpitime_hook_set *applied; /* `first`, as of the last update */
    unsigned long long loads;               /* likewise */
    bool left_some;                         /* that were still being loaded */
    unsigned retries; /* for those; some tools leave an object's slots writable for good */
} registry;

bool mpitime_hooks_suit(const struct link_map *object)
{
    static const char *const spared[] = {"libc.",      "libpthread.", "ld-linux", "libmpitime",
                                         "libgcc_s.",  "libtsan.",    "libasan.", "libclang_rt.",
                                         "linux-vdso", NULL};
    return !mpitime_object_is_named(object, spared);
}

struct search {
    const char *name;
    bool first_will_do;
    struct mpitime_definitions found;
};

static int look_in(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct link_map object = mpitime_object_from(info);
    void *function = mpitime_object_function(&object, search->name);
    if (function &&
        !mpitime_object_is_named(&object, (const char *[]){"libmpitime-entry.", NULL})) {
        search->found.at[search->found.count++] = function;
    }
    return search->found.count == (search->first_will_do ? 1 : MPITIME_COUNT(search->found.at));
}

struct mpitime_definitions mpitime_definitions(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(look_in, &search);
    return search.found;
}

void *mpitime_first_definition(const char *name)
{
    struct search search = {.name = name, .first_will_do = true};
    dl_iterate_phdr(look_in, &search);
    return search.found.at[0];
}

/* Conditions and OpenMP's locks each had another layout once, whose functions are still there. */
static bool is_outdated(const struct mpitime_import *import)
{
    const char *version = mpitime_import_version(import);
    return (strncmp(import->name, "pthread_cond_", strlen("pthread_cond_")) == 0 &&
            (!*version || strcmp(version, "GLIBC_2.2.5") == 0)) ||
           strcmp(version, "OMP_1.0") == 0;
}

static void *choose_from_table(const struct mpitime_import *import, struct mpitime_hook *hook)
{
    while (hook->name && (*import->name != *hook->name || strcmp(import->name, hook->name) != 0)) {
        hook++;
    }
    if (!hook->name || import->defined_here || is_outdated(import)) {
        return NULL;
    }
    /* Of a slot that waits to be bound, libc's functions are the first in the order of loading. But
     * an object may have a libgomp of its own, as Python's packages do. */
    void *first = mpitime_first_definition(import->name);
    void *target = mpitime_import_target(import);
    bool waits = !target && *import->slot;
    bool is_openmp = strncmp(import->name, "GOMP_", 5) == 0 ||
                     strncmp(import->name, "omp_", 4) == 0 ||
                     strncmp(import->name, "__kmpc_", 7) == 0;
    if (!first ||
        (waits ? is_openmp && mpitime_definitions(import->name).count > 1 : target != first)) {
        return NULL;
    }
    if (!hook->next) {
        hook->trial = hook->trial_name ? mpitime_first_definition(hook->trial_name) : NULL;
        hook->next = !hook->trial_name || hook->trial ? first : NULL;
    }
    return hook->next == first ? hook->function : NULL;
}

/* Of the first three letters, which tell "open" from Open MPI's thousands of "opal_". */
static unsigned bit_of(const char *name)
{
    return *name && name[1] ? (unsigned char)(37 * name[0] + 11 * name[1] + name[2]) : 0;
}

static void add_to_filter(struct mpitime_hook_set *set, const char *name)
{
    set->filter[bit_of(name) / 64] |= UINT64_C(1) << bit_of(name) % 64;
}

static void make_filter(struct mpitime_hook_set *set)
{
    bool has_prefix = set->prefix && strlen(set->prefix) >= 3;
    memset(set->filter, has_prefix || set->hooks ? 0 : UINT8_MAX, sizeof set->filter);
    if (has_prefix) {
        add_to_filter(set, set->prefix);
    }
    for (const struct mpitime_hook *hook = set->hooks; !has_prefix && hook && hook->name; hook++) {
        add_to_filter(set, hook->name);
    }
}

/* A large program has a hundred thousand imports, so all sets share one pass over them. */
struct wanting {
    const struct mpitime_hook_set *sets;
    uint64_t filter[4];
};

static bool passes(const uint64_t *filter, unsigned bit)
{
    return filter[bit / 64] >> bit % 64 & 1;
}

static bool hook_import(const struct mpitime_import *import, void *context)
{
    const struct wanting *wanting = context;
    unsigned bit = bit_of(import->name);
    for (const struct mpitime_hook_set *set = passes(wanting->filter, bit) ? wanting->sets : NULL;
         set; set = set->next_for_object) {
        if (!passes(set->filter, bit) ||
            (set->prefix && !mpitime_starts_with(import->name, set->prefix))) {
            continue;
        }
        void *function =
            set->hooks ? choose_from_table(import, set->hooks) : set->choose(import, set->context);
        if (function && mpitime_object_write(import->slot, function) != 0 && set->missed) {
            set->missed(import->object, set->context);
        }
    }
    return false;
}

/* With those of a list of sets that are due; for an old object, only the new ones. A set without
 * `wants` is given the object, so the caller must have checked that it suits. */
static void hook_object(const struct link_map *object, struct mpitime_hook_set *sets, bool is_old)
{
    struct wanting wanting = {0};
    struct mpitime_hook_set *last = NULL;
    for (struct mpitime_hook_set *set = sets; set; set = set->next) {
        if (!set->is_due || (is_old && !set->is_new) ||
            (set->wants && !set->wants(object, set->context))) {
            continue;
        }
        for (size_t i = 0; i < MPITIME_COUNT(wanting.filter); i++) {
            wanting.filter[i] |= set->filter[i];
        }
        set->next_for_object = NULL;
        if (last) {
            last->next_for_object = set;
        } else {
            wanting.sets = set;
        }
        last = set;
    }
    if (last) {
        mpitime_imports_visit(object, wanting.sets == last && last->prefix ? last->prefix : "",
                              hook_import, &wanting);
    }
}

static bool hook_once(const struct link_map *object, void *set)
{
    if (((const struct mpitime_hook_set *)set)->wants || mpitime_hooks_suit(object)) {
        hook_object(object, set, false);
    }
    return false;
}

void mpitime_hooks_apply(const struct mpitime_hook_set *set)
{
    struct mpitime_hook_set alone = {set->prefix, NULL,        set->wants,   set->hooks,
                                     set->choose, set->missed, set->context, .is_due = true};
    make_filter(&alone);
    mpitime_objects_visit(hook_once, &alone);
}

void mpitime_hooks_register(struct mpitime_hook_set *set)
{
    if (!__atomic_exchange_n(&set->is_registered, true, __ATOMIC_RELAXED)) {
        set->next = MPITIME_PEEK(registry.first);
        while (!__atomic_compare_exchange_n(&registry.first, &set->next, set, true,
                                            __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
        }
    }
}

/* One update's way through the objects. */
struct pass {
    struct mpitime_hook_set *sets;
    bool has_new_sets;
    size_t count, number;
    size_t new_count; /* the new ones are the last in the list */
};

static int count_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct pass *pass = context;
    const char *name = mpitime_object_name(&(struct link_map){.l_name = (char *)info->dlpi_name});
    for (struct mpitime_hook_set *set = pass->sets; set; set = set->next) {
        set->is_due = set->is_due || mpitime_starts_with(name, set->library);
    }
    pass->count++;
    return false;
}

static int hook_if_new(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct pass *pass = context;
    bool is_old = pass->count - pass->number++ > pass->new_count;
    if (is_old && !pass->has_new_sets) {
        return false;
    }
    struct link_map object = mpitime_object_from(info);
    if (!mpitime_hooks_suit(&object)) {
        return false;
    }
    if (*object.l_name && (!is_old || registry.retries > MOST_RETRIES) &&
        !mpitime_object_is_sealed(info)) {
        registry.left_some = true;
    } else {
        hook_object(&object, pass->sets, is_old);
    }
    return false;
}

/* All is done within the visit of the first object, since until that ends none can come or go. */
static int update(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct pass pass = {.sets = MPITIME_ACQUIRE(registry.first)};
    bool retry = registry.left_some && registry.retries++ < MOST_RETRIES;
    pass.new_count = retry ? SIZE_MAX : first->dlpi_adds - registry.loads;
    pass.has_new_sets = pass.sets != registry.applied;
    if ((pass.new_count == 0 && !pass.has_new_sets) || registry.busy) {
        return true;
    }
    registry.busy = true;
    registry.loads = first->dlpi_adds;
    registry.left_some = false;
    bool is_new = true; /* the sets before `applied` have yet to see any object */
    for (struct mpitime_hook_set *set = pass.sets; set; set = set->next) {
        set->is_new = is_new &= set != registry.applied;
        set->is_due = !set->library;
        if (is_new) {
            make_filter(set);
        }
    }
    registry.applied = pass.sets;
    dl_iterate_phdr(count_object, &pass);
    dl_iterate_phdr(hook_if_new, &pass);
    registry.busy = false;
    return true;
}

void mpitime_hooks_update(void)
{
    int saved = errno;
    dl_iterate_phdr(update, NULL);
    errno = saved;
}

static struct mpitime_hook loader_hooks[2];
static mpitime_answerer *answerers[2];

/* Whoever loads an object goes on to look something up in it. We can't hook dlopen itself, which
 * searches its caller's paths; and this has to be a jump, for RTLD_NEXT. */
MPITIME_JUMPING static void *look_up(void *scope, const char *name)
{
    if (scope != RTLD_DEFAULT && scope != RTLD_NEXT) {
        mpitime_hooks_update();
    }
    for (size_t i = 0; scope != RTLD_NEXT && name && i < MPITIME_COUNT(answerers); i++) {
        mpitime_answerer *answer = MPITIME_PEEK(answerers[i]);
        void *function = answer ? answer(scope, name) : NULL;
        if (function) {
            return function;
        }
    }
    MPITIME_JUMP((__typeof__(look_up) *)loader_hooks->next)(scope, name);
}

#if MPITIME_CAN_JUMP
static struct mpitime_hook loader_hooks[2] = {{.name = "dlsym", .function = look_up}};
#else
/* RTLD_DEFAULT and RTLD_NEXT, which are 0 and -1, go by the caller. So they jump straight on. */
void mpitime_look_up_on_power(void) __attribute__((visibility("hidden")));
static struct mpitime_hook loader_hooks[2] = {
    {.name = "dlsym", .function = mpitime_look_up_on_power}};
__attribute__((used)) static void *const look_up_ways[] = {look_up, &loader_hooks[0].next};
/* clang-format off */
__asm__(".pushsection .text\n"
        ".p2align 2\n"
        ".globl mpitime_look_up_on_power\n"
        ".type mpitime_look_up_on_power, @function\n"
        "mpitime_look_up_on_power:\n"
        "    addis 2, 12, .TOC. - mpitime_look_up_on_power@ha\n"
        "    addi 2, 2, .TOC. - mpitime_look_up_on_power@l\n"
        "    addis 11, 2, look_up_ways@toc@ha\n"
        "    addi 11, 11, look_up_ways@toc@l\n"
        "    ld 12, 0(11)\n"
        "    addi 5, 3, 1\n"
        "    cmpldi 5, 1\n"
        "    bgt 1f\n"
        "    ld 12, 8(11)\n"
        "    ld 12, 0(12)\n"
        "1:  mtctr 12\n"
        "    bctr\n"
        ".popsection");
/* clang-format on */
#endif
static struct mpitime_hook_set loader_set = {.prefix = "dlsym", .hooks = loader_hooks};

void mpitime_hooks_follow_loads(void)
{
    mpitime_hooks_register(&loader_set);
}

void mpitime_hooks_answer_look_ups(mpitime_answerer *answer)
{
    MPITIME_POKE(answerers[answerers[0] && answerers[0] != answer], answer);
    mpitime_hooks_follow_loads();
}

bool mpitime_hooks_are_following(void)
{
    return MPITIME_PEEK(loader_set.is_registered);
}
