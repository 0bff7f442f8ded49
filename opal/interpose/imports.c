/* Reads and rewrites a loaded object's import slots. */
#include "opal/interpose/imports.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The relocations of calls through the PLT, and through the GOT as with -fno-plt. */
static bool is_call_slot(uint64_t type)
{
#if defined(__x86_64__)
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#elif defined(__powerpc64__) && _CALL_ELF == 2
    return type == R_PPC64_JMP_SLOT;
#elif defined(__riscv)
    return type == R_RISCV_JUMP_SLOT;
#else
    (void)type;
    return false;
#endif
}

struct link_map *mpitime_object_at(const void *address)
{
    Dl_info symbol;
    void *object = NULL;
    return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) ? object : NULL;
}

const char *mpitime_function_file(const void *address)
{
    Dl_info place;
    void *symbol = NULL;
    bool found = dladdr1(address, &place, &symbol, RTLD_DL_SYMENT) && symbol;
    return found && ((const Elf64_Sym *)symbol)->st_shndx != SHN_UNDEF ? place.dli_fname : NULL;
}

const char *mpitime_object_name(const struct link_map *object)
{
    const char *slash = strrchr(object->l_name, '/');
    return slash ? slash + 1 : object->l_name;
}

bool mpitime_object_is_named(const struct link_map *object, const char *const *beginnings)
{
    const char *name = mpitime_object_name(object);
    while (*beginnings && !mpitime_starts_with(name, *beginnings)) {
        beginnings++;
    }
    return *beginnings;
}

struct walk {
    mpitime_object_visitor *visit;
    void *context;
    unsigned long long loads; /* before the wait for the loader */
    size_t count, number;
    bool stopped;
};

static int count_loads(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    ((struct walk *)context)->loads = info->dlpi_adds;
    return true;
}

static int count_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size;
    ((struct walk *)context)->count++;
    return false;
}

/* An object is in the list before it is relocated. The new ones are the last. */
static int visit_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (walk->number == 0) {
        dl_iterate_phdr(count_object, walk);
    }
    bool is_new = walk->count - walk->number++ <= info->dlpi_adds - walk->loads;
    struct link_map object = mpitime_object_from(info);
    if (!is_new || !*object.l_name || mpitime_object_is_sealed(info)) {
        walk->stopped = walk->visit(&object, walk->context);
    }
    return walk->stopped;
}

bool mpitime_objects_visit(mpitime_object_visitor *visit, void *context)
{
    struct walk walk = {.visit = visit, .context = context};
    dl_iterate_phdr(count_loads, &walk);
    mpitime_object_at(NULL); /* takes the loader's main lock, so it waits for a load under way */
    dl_iterate_phdr(visit_object, &walk);
    return walk.stopped;
}

static uintptr_t dynamic_value(const struct link_map *object, intptr_t tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The loader has made these absolute, unless the dynamic section is read-only. */
static const void *dynamic_address(const struct link_map *object, intptr_t tag)
{
    uintptr_t address = dynamic_value(object, tag);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (const void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

bool mpitime_imports_visit(const struct link_map *object, const char *prefix,
                           mpitime_import_visitor *visit, void *context)
{
    static const intptr_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *symbols = dynamic_address(object, DT_SYMTAB);
    const char *names = dynamic_address(object, DT_STRTAB);
    for (size_t table = 0; symbols && names && table < MPITIME_COUNT(tables); table++) {
        const Elf64_Rela *relocations = dynamic_address(object, tables[table][0]);
        size_t count = dynamic_value(object, tables[table][1]) / sizeof *relocations;
        size_t first = tables[table][0] == DT_RELA ? dynamic_value(object, DT_RELACOUNT) : 0;
        for (size_t i = first; relocations && i < count; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
            if (!is_call_slot(ELF64_R_TYPE(relocations[i].r_info)) ||
                !mpitime_starts_with(names + symbol->st_name, prefix)) {
                continue;
            }
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            void **slot = (void **)(object->l_addr + relocations[i].r_offset);
            struct mpitime_import import = {object, names + symbol->st_name, slot,
                                            symbol->st_shndx != SHN_UNDEF,
                                            (size_t)(symbol - symbols)};
            if (visit(&import, context)) {
                return true;
            }
        }
    }
    return false;
}

static bool stop(const struct mpitime_import *import, void *unused)
{
    (void)import, (void)unused;
    return true;
}

bool mpitime_object_opens_libraries(const struct link_map *object, void *unused)
{
    return mpitime_imports_visit(object, "dlopen", stop, unused);
}

const char *mpitime_import_version(const struct mpitime_import *import)
{
    const Elf64_Half *versions = dynamic_address(import->object, DT_VERSYM);
    const char *names = dynamic_address(import->object, DT_STRTAB);
    const char *library = dynamic_address(import->object, DT_VERNEED);
    for (size_t left = dynamic_value(import->object, DT_VERNEEDNUM);
         versions && library && left > 0; left--) {
        const Elf64_Verneed *needed = (const void *)library;
        const char *entry = library + needed->vn_aux;
        for (size_t i = 0; i < needed->vn_cnt; i++) {
            const Elf64_Vernaux *version = (const void *)entry;
            if (version->vna_other == (versions[import->symbol] & 0x7fff)) {
                return names + version->vna_name;
            }
            entry += version->vna_next;
        }
        library += needed->vn_next;
    }
    return "";
}

struct link_map mpitime_object_from(const struct dl_phdr_info *info)
{
    struct link_map object = {.l_addr = info->dlpi_addr, .l_name = (char *)info->dlpi_name};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            object.l_ld = (ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        }
    }
    return object;
}

/* Making the slots read-only is its last step. Adding 0 through the kernel tells, without a fault.
 */
bool mpitime_object_is_sealed(const struct dl_phdr_info *info)
{
    uintptr_t page = (uintptr_t)getpagesize();
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
        uintptr_t end = (start + info->dlpi_phdr[i].p_memsz) & -page;
        if (info->dlpi_phdr[i].p_type == PT_GNU_RELRO && end > (start & -page)) {
            return syscall(SYS_futex, &(int){0}, FUTEX_WAKE_OP_PRIVATE, 0, NULL, end - sizeof(int),
                           FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0;
        }
    }
    return true;
}

static void *function_if_named(const struct link_map *object, uint32_t number, const char *name)
{
    const Elf64_Sym *symbol = (const Elf64_Sym *)dynamic_address(object, DT_SYMTAB) + number;
    const Elf64_Half *versions = dynamic_address(object, DT_VERSYM);
    const char *names = dynamic_address(object, DT_STRTAB);
    bool found = symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                 !(versions && (versions[number] & 0x8000)) &&
                 strcmp(names + symbol->st_name, name) == 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return found ? (void *)(object->l_addr + symbol->st_value) : NULL;
}

void *mpitime_object_function(const struct link_map *object, const char *name)
{
    const uint32_t *table = dynamic_address(object, DT_GNU_HASH);
    const uint32_t *old_table = dynamic_address(object, DT_HASH);
    void *function = NULL;
    for (uint32_t number = 1; !table && old_table && !function && number < old_table[1]; number++) {
        function = function_if_named(object, number, name);
    }
    if (!table || table[0] == 0) {
        return function;
    }
    uint32_t hash = 5381;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        hash = hash * 33 + *at;
    }
    /* Four words, a filter of long ones, the buckets, and a hash for each symbol from table[1] on.
     */
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *hashes = buckets + table[0];
    for (uint32_t number = buckets[hash % table[0]]; number > 0 && number >= table[1] && !function;
         number++) {
        uint32_t own = hashes[number - table[1]];
        function = (own | 1) == (hash | 1) ? function_if_named(object, number, name) : NULL;
        if (own & 1) {
            break;
        }
    }
    return function;
}

struct writing {
    void **slot, *value;
    int status;
};

static int write_slot(const struct writing *writing, bool sealed)
{
    size_t size = (size_t)getpagesize();
    char *page = (char *)writing->slot - (uintptr_t)writing->slot % size;
    if (sealed && mprotect(page, size, PROT_READ | PROT_WRITE) != 0) {
        return errno;
    }
    MPITIME_PUBLISH(*writing->slot, writing->value);
    if (sealed) {
        mprotect(page, size, PROT_READ);
    }
    return 0;
}

/* Under the loader's lock, the object stays, and no other thread of ours seals the page. */
static int write_if_inside(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct writing *writing = context;
    uintptr_t address = (uintptr_t)writing->slot;
    if (address < object->dlpi_addr) {
        return false;
    }
    uintptr_t page = (uintptr_t)getpagesize();
    bool writable = false;
    bool sealed = false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && address >= start && address < end) {
            writable = segment->p_flags & PF_W;
        } else if (segment->p_type == PT_GNU_RELRO) { /* the loader seals whole pages only */
            sealed |= address >= (start & -page) && address < (end & -page);
        }
    }
    if (writable) {
        writing->status = write_slot(writing, sealed);
    }
    return writable;
}

void *mpitime_import_target(const struct mpitime_import *import)
{
    /* A slot that waits to be bound leads to the object's own PLT. */
    void *target = MPITIME_PEEK(*import->slot);
    return mpitime_object_has_code(import->object, (uintptr_t)target) ? NULL : target;
}

int mpitime_object_write(void **slot, void *value)
{
    struct writing writing = {slot, value, EFAULT};
    dl_iterate_phdr(write_if_inside, &writing);
    return writing.status;
}

struct replacement {
    const char *name;
    void *hook;
    bool done;
};

static bool replace(const struct mpitime_import *import, void *context)
{
    struct replacement *replacement = context;
    replacement->done |= strcmp(import->name, replacement->name) == 0 &&
                         mpitime_object_write(import->slot, replacement->hook) == 0;
    return false;
}

bool mpitime_import_replace(const struct link_map *object, const char *name, void *hook)
{
    struct replacement replacement = {name, hook, false};
    mpitime_imports_visit(object, name, replace, &replacement);
    return replacement.done;
}
