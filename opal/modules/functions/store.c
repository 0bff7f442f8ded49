/* Adds samples to the journal, from a signal handler. */
#include "opal/modules/functions/store.h"
#include "opal/journal/own.h"
#include "opal/modules/functions/objects.h"
#include "opal/profile/result.h"
#include "opal/util/hash.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SLOTS = 65536,
    LONGEST_BUILD_ID = 32,
    MOST_TRIES = 200,

    /* Once this many frames are taken, new stacks keep only their innermost. So a long run goes on
     * finding its functions. The very last frames are for samples that get no address at all. */
    FRAMES_FOR_CALLERS = MPITIME_MOST_FRAMES * 2 / 3,
    FRAMES_FOR_ADDRESSES = MPITIME_MOST_FRAMES - 16
};

static struct {
    bool is_busy;
    struct mpitime_samples *samples;
    size_t text_length;
    uint64_t identities[MPITIME_MOST_OBJECTS];
    uint16_t slots[SLOTS]; /* the frames, by parent, object and address */
    char program[PATH_MAX], folder[PATH_MAX];
} store;

void mpitime_store_name_sampler(const char *sampler)
{
    MPITIME_COPY_TEXT(store.samples->sampler, sampler);
}

int mpitime_store_start(uint64_t period_ns, struct mpitime_error *error)
{
    store.samples = mpitime_journal_add_block(MPITIME_SAMPLES_TAG, sizeof *store.samples);
    if (!store.samples) {
        return mpitime_fail(error, ENOMEM, "there is no memory for the samples");
    }
    store.samples->period_ns = period_ns;
    store.samples->frame_count = 1;
    if (readlink("/proc/self/exe", store.program, sizeof store.program - 1) < 0 ||
        !getcwd(store.folder, sizeof store.folder)) {
        store.folder[0] = '\0';
    }
    return 0;
}

static size_t aligned(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* The headers and notes of an object are in its first page. Returns the end of the digits. */
static char *add_build_id(char *out, const char *start)
{
    enum {
        PAGE = 4096
    };
    const ElfW(Ehdr) *file = (const void *)start;
    if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 ||
        file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) > PAGE) {
        return out;
    }
    const ElfW(Phdr) *parts = (const void *)(start + file->e_phoff);
    for (const ElfW(Phdr) *part = parts; part < parts + file->e_phnum; part++) {
        size_t end =
            part->p_type == PT_NOTE ? MPITIME_MIN(part->p_offset + part->p_filesz, PAGE) : 0;
        for (size_t at = part->p_offset; at + sizeof(ElfW(Nhdr)) <= end;) {
            const ElfW(Nhdr) *note = (const void *)(start + at);
            size_t alignment = part->p_align == 8 ? 8 : 4;
            size_t id = aligned(at + sizeof *note + note->n_namesz, alignment);
            at = aligned(id + note->n_descsz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" && at <= end &&
                note->n_descsz <= LONGEST_BUILD_ID) {
                for (size_t i = id; i < id + note->n_descsz; i++) {
                    *out++ = "0123456789abcdef"[(uint8_t)start[i] >> 4];
                    *out++ = "0123456789abcdef"[start[i] & 15];
                }
                return out;
            }
        }
    }
    return out;
}

/* Without a build id, the time of its last change must tell a file from one that replaces it. */
static char *add_date(char *out, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    *out++ = 't';
    for (int shift = 60; shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[(uint64_t)status.st_mtime >> shift & 15];
    }
    return out;
}

/* An object keeps its number when it is unloaded, and loaded again at another address. */
static uint16_t object_number(const struct mpitime_code_object *found)
{
    struct mpitime_samples *samples = store.samples;
    const char *name = found->name;
    uint64_t identity =
        mpitime_hash_mix(mpitime_hash_text(name, strlen(name)), found->dynamic - found->base);
    for (uint32_t number = 0; number < samples->object_count; number++) {
        if (store.identities[number] == identity) {
            return (uint16_t)number;
        }
    }
    const char *path = *name ? name : store.program;
    const char *folder = *path != '/' && strchr(path, '/') ? store.folder : "";
    size_t most = sizeof " /" + (size_t)2 * LONGEST_BUILD_ID + strlen(folder) + strlen(path);
    if (samples->object_count == MPITIME_MOST_OBJECTS ||
        store.text_length + most >= sizeof samples->texts) {
        return MPITIME_FRAME_UNKNOWN;
    }
    char *text = samples->texts + store.text_length;
    char *end =
        mpitime_code_object_is_readable(found) ? add_build_id(text, found->first_page) : text;
    end = stpcpy(end > text ? end : add_date(text, path), " ");
    end = stpcpy(stpcpy(stpcpy(end, folder), *folder ? "/" : ""), path);
    uint32_t number = samples->object_count;
    store.identities[number] = identity;
    samples->objects[number] = (uint16_t)store.text_length;
    store.text_length = (size_t)(end + 1 - samples->texts);
    MPITIME_PUBLISH(samples->object_count, number + 1);
    return (uint16_t)number;
}

/* The frame's number. A new one is added only while there are fewer than `most`; or else 0. */
static uint16_t frame_number(struct mpitime_frame frame, uint32_t most)
{
    struct mpitime_samples *samples = store.samples;
    uint16_t slot = (uint16_t)mpitime_hash_word((uint64_t)frame.address << 32 |
                                                (uint64_t)frame.parent << 16 | frame.object);
    for (; store.slots[slot]; slot++) {
        const struct mpitime_frame *known = &samples->frames[store.slots[slot]];
        if (known->address == frame.address && known->parent == frame.parent &&
            known->object == frame.object && known->function == frame.function) {
            return store.slots[slot];
        }
    }
    if (samples->frame_count < most) {
        store.slots[slot] = (uint16_t)samples->frame_count;
        samples->frames[samples->frame_count] = frame;
        MPITIME_PUBLISH(samples->frame_count, samples->frame_count + 1);
    }
    return store.slots[slot];
}

static struct mpitime_frame locate(char *code, uintptr_t start)
{
    struct mpitime_code_object found;
    struct mpitime_frame frame = {.object = MPITIME_FRAME_UNKNOWN};
    if (!mpitime_code_object_at(code, &found)) {
        return frame;
    }
    uintptr_t address = (uintptr_t)code - found.base;
    uintptr_t function = start - found.base;
    frame.object = address <= UINT32_MAX ? object_number(&found) : MPITIME_FRAME_UNKNOWN;
    if (frame.object != MPITIME_FRAME_UNKNOWN) {
        frame.address = (uint32_t)address;
        frame.function = function <= address ? (uint32_t)function : 0;
    }
    return frame;
}

/* Returns the innermost frame, or 0 if they don't fit. */
static uint16_t add_stack(struct mpitime_frame root, const struct mpitime_stack *stack,
                          unsigned depth, uint32_t most)
{
    uint16_t number = frame_number(root, most);
    if (number && (depth < stack->depth || !stack->is_whole)) {
        struct mpitime_frame cut = {.parent = number, .object = MPITIME_FRAME_CUT};
        number = frame_number(cut, most);
    }
    while (number && depth-- > 0) {
        struct mpitime_frame frame =
            locate(stack->frames[depth].address, stack->frames[depth].function);
        frame.parent = number;
        number = frame_number(frame, most);
    }
    return number;
}

static bool take_turn(void)
{
    for (int tries = 0; __atomic_exchange_n(&store.is_busy, true, __ATOMIC_ACQUIRE); tries++) {
        if (tries == MOST_TRIES) {
            return false;
        }
        sched_yield();
    }
    return true;
}

uint16_t mpitime_store_address(char *address, uintptr_t function)
{
    if (!store.samples || !take_turn()) {
        return 0;
    }
    struct mpitime_frame frame = locate(address, function);
    frame.parent = frame_number(
        (struct mpitime_frame){.object = MPITIME_FRAME_REGION, .function = MPITIME_SAMPLE_NONE},
        FRAMES_FOR_ADDRESSES);
    uint16_t number = frame.parent ? frame_number(frame, FRAMES_FOR_ADDRESSES) : 0;
    MPITIME_PUBLISH(store.is_busy, false);
    return number;
}

uint16_t mpitime_store_add(uint32_t region, unsigned flags, const struct mpitime_stack *stack,
                           unsigned periods)
{
    if (!take_turn()) {
        return 0;
    }
    struct mpitime_frame root = {
        .object = MPITIME_FRAME_REGION, .address = region, .function = flags};
    uint16_t number = add_stack(root, stack, stack->depth, FRAMES_FOR_CALLERS);
    number = number ? number : add_stack(root, stack, 1, FRAMES_FOR_ADDRESSES);
    root.address = 0;
    number = number ? number : add_stack(root, stack, 0, MPITIME_MOST_FRAMES);
    struct mpitime_frame *frame = &store.samples->frames[number];
    MPITIME_POKE(frame->periods, frame->periods + periods);
    MPITIME_POKE(frame->samples, frame->samples + (frame->samples < UINT32_MAX));
    MPITIME_PUBLISH(store.is_busy, false);
    return number;
}

void mpitime_store_note_latest(uint64_t ticks, uint16_t frame)
{
    MPITIME_POKE(store.samples->latest_frame, frame);
    MPITIME_POKE(store.samples->latest_ticks, ticks);
}

void mpitime_store_note_stride(unsigned stride)
{
    MPITIME_POKE(store.samples->stride, stride);
}

void mpitime_store_add_mpi(unsigned periods)
{
    MPITIME_POKE(store.samples->periods_in_mpi, store.samples->periods_in_mpi + periods);
}

void mpitime_store_mark_complete(void)
{
    MPITIME_POKE(store.samples->is_complete, 1);
}

/* A frame's object is there before the frame is. The rest of the copy takes no memory until it is
 * touched. */
struct mpitime_samples *mpitime_store_copy(void)
{
    uint32_t count = MPITIME_ACQUIRE(store.samples->frame_count);
    uint32_t objects = MPITIME_ACQUIRE(store.samples->object_count);
    struct mpitime_samples *copy = mpitime_allocate(1, sizeof *copy);
    if (copy) {
        memcpy(copy, store.samples,
               offsetof(struct mpitime_samples, frames) + count * sizeof *copy->frames);
        copy->frame_count = count;
        copy->object_count = objects;
    }
    return copy;
}
