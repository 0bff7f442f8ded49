/* Tells the call sites of MPI calls apart by their stacks.
 *
 * The first call through a chain of callers is unwound, and we note where on the stack each return
 * address lies. Later calls only compare those words. The chains form a tree of steps, from the
 * call's node outwards.
 */
#include "ompi/modules/sites/stacks.h"
#include "ompi/modules/sites/sites.h"
#include "opal/modules/functions/store.h"

#include <unwind.h>

enum {
    MOST_STEPS = 16384,
    ROOTS = 256,
    MOST_GAPS = 4,     /* a function whose frame has more sizes than these ends its chains */
    WALK_NEEDS = 16384 /* bytes of stack */
};

struct step {
    uintptr_t value; /* a return address; for a root, the node */
    int32_t gap;     /* in words, from the place of its parent's value to that of its own */
    uint16_t parent;
    uint16_t latest; /* the child that was found last; 0 where a chain ends */
    uint16_t site;
    uint16_t frame;
    uint8_t gap_count;
    bool has_failed;              /* of a root: its calls could not be unwound */
    uint16_t examples[MOST_GAPS]; /* a child for each different gap */
};

static struct {
    struct step at[MOST_STEPS];
    uint16_t count;
    uint16_t roots[ROOTS]; /* a cache */
    struct mpitime_map numbers;
    bool is_full;
} steps;

_Thread_local struct mpitime_stack_bounds mpitime_own_stack
    __attribute__((tls_model("initial-exec")));
struct mpitime_recent_site mpitime_recent_sites[1 << MPITIME_RECENT_SITE_BITS]
                                               [MPITIME_RECENT_SITE_WAYS];
_Static_assert((int)MPITIME_SITE_DEPTH <= MPITIME_MOST_MARKS, "a mark for each caller");

struct chain {
    const uintptr_t *context, *below;
    size_t depth;
    struct {
        const uintptr_t *place;
        uintptr_t value, function;
    } at[MPITIME_SITE_DEPTH];
};

static uint64_t key_of(uint16_t parent, int32_t gap, uintptr_t value)
{
    return mpitime_hash_mix(mpitime_hash_mix(0, value), (uint64_t)parent << 32 | (uint32_t)gap);
}

static uint16_t find_step(uint16_t parent, int32_t gap, uintptr_t value)
{
    const union mpitime_map_value *known =
        mpitime_map_find(&steps.numbers, key_of(parent, gap, value));
    return known ? (uint16_t)known->number : 0;
}

static uint16_t add_step(uint16_t parent, int32_t gap, uintptr_t value, uintptr_t function)
{
    uint16_t number = find_step(parent, gap, value);
    union mpitime_map_value *known =
        number == 0 && steps.count < MOST_STEPS - 1
            ? mpitime_map_add(&steps.numbers, key_of(parent, gap, value))
            : NULL;
    if (known) {
        known->number = number = ++steps.count;
        steps.at[number] = (struct step){.value = value, .gap = gap, .parent = parent};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        steps.at[number].frame = parent ? mpitime_store_address((char *)value - 1, function) : 0;
    }
    return number;
}

static uint32_t site_of(uint16_t last)
{
    struct mpitime_sites_block *block = mpitime_own_sites;
    if (last && !steps.at[last].site && block->count < MPITIME_MOST_SITES) {
        struct mpitime_site_record *site = &block->at[block->count];
        size_t depth = 0;
        uint16_t step = last;
        for (; steps.at[step].parent; step = steps.at[step].parent) {
            depth++;
        }
        site->node = (uint32_t)steps.at[step].value;
        for (step = last; depth-- > 0; step = steps.at[step].parent) {
            site->frames[depth] = steps.at[step].frame;
        }
        steps.at[last].site = (uint16_t)block->count;
        MPITIME_PUBLISH(block->count, block->count + 1);
    }
    return steps.at[last].site;
}

/* A return address lies in the frame of the function that was called: at its top on x86-64, and as
 * a rule near its bottom elsewhere. */
__attribute__((no_sanitize_address)) static const uintptr_t *
place_of(uintptr_t value, const uintptr_t *bottom, const uintptr_t *top)
{
#ifdef __x86_64__
    bottom = top - 1;
#endif
    while (bottom < top && *bottom != value) {
        bottom++;
    }
    return bottom < top ? bottom : NULL;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *argument)
{
    struct chain *chain = argument;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const uintptr_t *end = (const uintptr_t *)_Unwind_GetCFA(frame);
    uintptr_t value = _Unwind_GetIP(frame);
    if (end > chain->context) {
        const uintptr_t *place = value && end > chain->below && end <= mpitime_own_stack.top &&
                                         end - chain->below < INT32_MAX / 2
                                     ? place_of(value, chain->below, end)
                                     : NULL;
        if (!place) {
            return _URC_END_OF_STACK;
        }
        chain->at[chain->depth].place = place;
        chain->at[chain->depth].value = value;
        chain->at[chain->depth++].function = _Unwind_GetRegionStart(frame);
    }
    chain->below = end;
    return chain->depth < MPITIME_SITE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    mpitime_own_stack.is_known = true;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
        mpitime_own_stack.bottom =
            (const uintptr_t *)bottom + WALK_NEEDS / sizeof *mpitime_own_stack.bottom;
        mpitime_own_stack.top = (const uintptr_t *)bottom + size / sizeof *mpitime_own_stack.top;
    }
}

/* Returns false if the step has too many. */
static bool note_gap(struct step *step, uint16_t child)
{
    for (size_t i = 0; i < step->gap_count; i++) {
        if (steps.at[step->examples[i]].gap == steps.at[child].gap) {
            return true;
        }
    }
    bool has_room = step->gap_count < MOST_GAPS;
    if (has_room) {
        step->examples[step->gap_count++] = child;
    }
    return has_room;
}

static uint16_t unwind(uint16_t root, const uintptr_t *place)
{
    struct chain chain = {.context = place, .below = mpitime_own_stack.bottom};
    _Unwind_Backtrace(note_frame, &chain);
    uint16_t number = root;
    for (size_t level = 0; level < chain.depth; level++) {
        struct step *step = &steps.at[number];
        uint16_t child = add_step(number, (int32_t)(chain.at[level].place - place),
                                  chain.at[level].value, chain.at[level].function);
        step->latest = child && note_gap(step, child) ? child : 0;
        if (!step->latest) {
            return number;
        }
        number = child;
        place = chain.at[level].place;
    }
    steps.at[number].latest = 0;
    return number;
}

static bool is_on_own_stack(const void *place)
{
    return (const uintptr_t *)place > mpitime_own_stack.bottom &&
           (const uintptr_t *)place < mpitime_own_stack.top;
}

/* The rest of the room is for sites that have only the innermost caller. */
__attribute__((noinline)) static uint32_t learn(const void *frame, const void *caller,
                                                uint16_t root)
{
    int saved = errno;
    if (!mpitime_own_stack.is_known) {
        find_stack();
    }
    steps.is_full |= steps.count > MOST_STEPS / 8 * 7 ||
                     mpitime_own_sites->count > (size_t)MPITIME_MOST_SITES / 8 * 7;
    uint16_t last = root;
    if (root && is_on_own_stack(frame) && !steps.is_full && !steps.at[root].has_failed) {
        last = unwind(root, frame);
        steps.at[root].has_failed = last == root;
    }
    if (root && last == root) {
        last = add_step(root, INT32_MIN, (uintptr_t)caller, 0);
    }
    uint32_t site = site_of(last);
    errno = saved;
    return site;
}

__attribute__((no_sanitize_address)) static uint16_t search(uint16_t number, const uintptr_t *place)
{
    struct step *step = &steps.at[number];
    for (size_t i = 0; i < step->gap_count; i++) {
        int32_t gap = steps.at[step->examples[i]].gap;
        uint16_t child =
            place + gap < mpitime_own_stack.top ? find_step(number, gap, place[gap]) : 0;
        if (child) {
            return step->latest = child;
        }
    }
    return 0;
}

__attribute__((no_sanitize_address)) static uint32_t follow(const struct mpitime_node *open,
                                                            const void *frame, const void *caller,
                                                            struct mpitime_recent_site *recent)
{
    recent->node = NULL;
    uint32_t node = (uint32_t)((const char *)open - mpitime_own_tree->base);
    uint16_t *root = &steps.roots[node / MPITIME_CACHE_LINE % ROOTS];
    if (MPITIME_UNLIKELY(steps.at[*root].value != node)) {
        *root = add_step(0, 0, node, 0);
    }
    const uintptr_t *place = frame;
    const uintptr_t *top = mpitime_own_stack.top;
    uint16_t number = *root;
    if (MPITIME_UNLIKELY(!is_on_own_stack(place) || !steps.at[number].latest)) {
        return learn(frame, caller, *root);
    }
    struct mpitime_site_marks *marks = &recent->marks;
    struct mpitime_site_mark *mark = marks->at;
    for (uint16_t next; (next = steps.at[number].latest); number = next) {
        const uintptr_t *there = place + steps.at[next].gap;
        if (MPITIME_UNLIKELY(there >= top || *there != steps.at[next].value)) {
            next = search(number, place);
            if (!next) {
                return learn(frame, caller, *root);
            }
            there = place + steps.at[next].gap;
        }
        place = there;
        *mark++ = (struct mpitime_site_mark){there, *there};
    }
    static const uintptr_t not_zero = 1;
    *mark = (struct mpitime_site_mark){&not_zero, 0};
    recent->outermost = place;
    recent->node = open;
    recent->frame = frame;
    uint32_t site = site_of(number);
    marks->start = &mpitime_own_sites->at[site].start;
    return site;
}

const struct mpitime_recent_site *mpitime_site_follow(const struct mpitime_node *node,
                                                      const void *frame, const void *caller,
                                                      struct mpitime_recent_site *ways)
{
    static unsigned turn;
    struct mpitime_recent_site *recent = ways;
    while (recent < ways + MPITIME_RECENT_SITE_WAYS && recent->node) {
        recent++;
    }
    if (recent == ways + MPITIME_RECENT_SITE_WAYS) {
        recent = &ways[turn++ % MPITIME_RECENT_SITE_WAYS];
    }
    recent->site = follow(node, frame, caller, recent);
    return recent;
}
