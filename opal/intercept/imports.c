/* Reads a loaded object's relocations. */
#include "opal/intercept/imports.h"

#include <dlfcn.h>
#include <string.h>

#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

struct link_map *mpitime_object_at(const void *address)
{
    Dl_info symbol;
    void *object = NULL;
    return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) ? object : NULL;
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

bool mpitime_object_imports(const struct link_map *object, const char *symbol)
{
    /* Calls through the PLT, and calls through the GOT from code built with -fno-plt. */
    static const intptr_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = dynamic_address(object, DT_SYMTAB);
    const char *names = dynamic_address(object, DT_STRTAB);
    if (!symbols || !names || dynamic_value(object, DT_PLTREL) == DT_REL) {
        return false;
    }
    for (size_t table = 0; table < MPITIME_COUNT(tables); table++) {
        const ElfW(Rela) *relocations = dynamic_address(object, tables[table][0]);
        size_t count = dynamic_value(object, tables[table][1]) / sizeof *relocations;
        for (size_t i = 0; relocations && i < count; i++) {
            if (strcmp(names + symbols[SYMBOL_OF(relocations[i].r_info)].st_name, symbol) == 0) {
                return true;
            }
        }
    }
    return false;
}
