/* The names of the places in the code where threads start and wait. Each is looked up once. */
#include "opal/modules/locks/sites.h"
#include "opal/record/names.h"
#include "opal/record/recorder.h"
#include "opal/symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <unwind.h>

enum {
    SLOTS = 4096,
    MOST_SITES = SLOTS / 2,
    START = MPITIME_WAIT_CLASSES, /* in the place of a class */
    CLASS_BITS = 4,
    MOST_FRAMES = 16
};

struct site {
    uintptr_t tag; /* the address and the class */
    uint32_t key;
    bool is_helper;
};

static struct site sites[SLOTS];
static size_t site_count;

static struct {
    __typeof__(_Unwind_Backtrace) *walk;
    __typeof__(_Unwind_GetIP) *address;
} unwinder;

void mpitime_sites_take_unwinder(void *walk, void *address)
{
    if (walk && address && !unwinder.walk) {
        unwinder.address = (__typeof__(unwinder.address))address;
        MPITIME_PUBLISH(unwinder.walk, (__typeof__(unwinder.walk))walk);
    }
}

/* Whether it is C++'s own wrapping of a lock, as std::mutex::lock is in an unoptimized build. */
static bool is_helper(const char *function)
{
    bool is_standard =
        mpitime_starts_with(function, "_ZNSt") && !mpitime_starts_with(function, "_ZNSt6thread");
    return strstr(function, "__gthread_") || mpitime_starts_with(function, "_ZSt4lock") ||
           strstr(function, "__glibcxx_rwlock") ||
           (is_standard && (strstr(function, "mutex") || strstr(function, "condition_variable") ||
                            strstr(function, "__condvar")));
}

static const char *name_start(const struct mpitime_symbol *symbol)
{
    if (mpitime_starts_with(symbol->file, "libgomp") ||
        mpitime_starts_with(symbol->function, "gomp_")) {
        return "OpenMP worker";
    }
    if (mpitime_starts_with(symbol->file, "libstdc++") ||
        mpitime_starts_with(symbol->function, "execute_native_thread")) {
        return "std::thread";
    }
    return *symbol->function ? symbol->function : symbol->file;
}

/* Needs the recorder's lock. */
static struct site describe(unsigned class, const char *address)
{
    static char text[sizeof(struct mpitime_symbol) + 64];
    const struct mpitime_symbol *symbol = mpitime_symbol_at(address);
    if (class == START) {
        snprintf(text, sizeof text, "%s", name_start(symbol));
    } else if (*symbol->function) {
        snprintf(text, sizeof text, "%s in %s", mpitime_wait_classes[class].name, symbol->function);
    } else {
        snprintf(text, sizeof text, "%s in %s+0x%" PRIx64, mpitime_wait_classes[class].name,
                 symbol->file, symbol->address);
    }
    return (struct site){0, mpitime_name_add(text, MPITIME_KIND_LOCK, 0),
                         is_helper(symbol->function)};
}

static struct site *slot_for(uintptr_t tag)
{
    for (uint32_t slot = mpitime_hash_word(tag);; slot++) {
        uintptr_t held = MPITIME_ACQUIRE(sites[slot % SLOTS].tag);
        if (!held || held == tag) {
            return &sites[slot % SLOTS];
        }
    }
}

static struct site find(unsigned class, const char *address)
{
    uintptr_t tag = (uintptr_t)address << CLASS_BITS | class;
    struct site *slot = slot_for(tag);
    if (MPITIME_ACQUIRE(slot->tag) == tag) {
        return *slot;
    }
    struct site site = {0};
    if (MPITIME_PEEK(site_count) == MOST_SITES || !mpitime_recorder_lock()) {
        return site;
    }
    slot = slot_for(tag);
    if (slot->tag == tag) {
        site = *slot;
    } else if (site_count < MOST_SITES) {
        site = describe(class, address);
        slot->key = site.key;
        slot->is_helper = site.is_helper;
        MPITIME_PUBLISH(slot->tag, tag);
        MPITIME_POKE(site_count, site_count + 1);
    }
    mpitime_recorder_unlock();
    return site;
}

struct unwind {
    unsigned class;
    uintptr_t caller;
    int frames; /* above that one; -1 until it has been reached */
    uint32_t key;
};

static _Unwind_Reason_Code unwind_on(struct _Unwind_Context *frame, void *context)
{
    struct unwind *unwind = context;
    uintptr_t address = unwinder.address(frame);
    if (unwind->frames < 0) {
        unwind->frames += address == unwind->caller;
        return _URC_NO_REASON;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct site site = address ? find(unwind->class, (const char *)address - 1) : (struct site){0};
    if (site.is_helper && ++unwind->frames < MOST_FRAMES) {
        return _URC_NO_REASON;
    }
    unwind->key = site.key ? site.key : unwind->key;
    return _URC_END_OF_STACK;
}

uint32_t mpitime_site_of_wait(enum mpitime_wait_class class, const void *caller)
{
    struct site site = find(class, (const char *)caller - 1); /* a call may end its function */
    struct unwind unwind = {class, (uintptr_t)caller, -1, site.key};
    if (site.is_helper && MPITIME_ACQUIRE(unwinder.walk)) {
        unwinder.walk(unwind_on, &unwind);
    }
    return unwind.key;
}

uint32_t mpitime_site_of_start(const void *routine)
{
    return find(START, routine).key;
}
