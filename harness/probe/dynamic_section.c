#include "probe/dynamic_section.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static uintptr_t value_of(const struct link_map *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr;
    return 0;
}

/* The dynamic linker adds the library's address only where the section can be written. */
static const void *table_of(const struct link_map *library, ElfW(Sxword) tag)
{
    uintptr_t address = value_of(library, tag);
    return (const void *)(address && address < library->l_addr ? library->l_addr + address : address);
}

/* A sanitizer's strcmp cannot run before it has found the real one, for which it needs dlsym. */
static bool are_equal(const volatile char *name, const char *other)
{
    for (; *name && *name == *other; name++)
        other++;
    return *name == *other;
}

static void *function_in(const struct link_map *library, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        ElfW(Addr) filter[];
    } *table = table_of(library, DT_GNU_HASH);
    if (!table || table->bucket_count == 0)
        return NULL;
    const ElfW(Sym) *symbols = table_of(library, DT_SYMTAB);
    const char *names = table_of(library, DT_STRTAB);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chain = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t i = buckets[hash % table->bucket_count]; i;
         i = chain[i - table->first_symbol] & 1 ? 0 : i + 1)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            are_equal(names + symbols[i].st_name, name))
            return (void *)(library->l_addr + symbols[i].st_value);
    return NULL;
}

static const struct link_map *the_probe(void)
{
    const struct link_map *library = _r_debug.r_map;
    while (library && library->l_ld != _DYNAMIC)
        library = library->l_next;
    return library;
}

void *dynamic_next_function(const char *name)
{
    void *function = NULL;
    for (const struct link_map *library = the_probe(); !function && library && library->l_next;
         library = library->l_next)
        function = function_in(library->l_next, name);
    return function;
}

/* The dynamic linker comes after all that the program itself needs, and before any plug-in. */
void *dynamic_next_lasting_function(const char *name)
{
    static const char *const of_cpp[] = {"/libstdc++.so", "/libc++.so", "/libc++abi.so"};
    void *function = NULL;
    bool is_plug_in = false;
    for (const struct link_map *library = the_probe(); !function && library && (library = library->l_next);) {
        bool lasts = !is_plug_in;
        for (size_t i = 0; !lasts && i < sizeof of_cpp / sizeof *of_cpp; i++)
            lasts = strstr(library->l_name, of_cpp[i]) != NULL;
        function = lasts ? function_in(library, name) : NULL;
        is_plug_in |= library->l_addr == _r_debug.r_ldbase;
    }
    return function;
}

/* A library's code lies between its start and its dynamic section. The list may be changing, so this looks no
 * further than it must. */
bool dynamic_library_has(const void *function, const void *address)
{
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (library->l_addr <= (uintptr_t)function && (uintptr_t)function < (uintptr_t)library->l_ld)
            return library->l_addr <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)library->l_ld;
    return false;
}

struct binding {
    size_t index, first, end;
    bool (*is_wanted)(const char *name);
};

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *info, ElfW(Word) type)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == type)
            return &info->dlpi_phdr[i];
    return NULL;
}

static void write_slot(const struct dl_phdr_info *info, uintptr_t slot, void *function)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = slot & -page_size;
    /* The dynamic linker has protected the whole pages of this segment. */
    const ElfW(Phdr) *segment = segment_of(info, PT_GNU_RELRO);
    bool is_protected = segment && page >= ((info->dlpi_addr + segment->p_vaddr) & -page_size) &&
                        page < ((info->dlpi_addr + segment->p_vaddr + segment->p_memsz) & -page_size);
    if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    memcpy((void *)slot, &function, sizeof function);
    if (is_protected)
        mprotect((void *)page, page_size, PROT_READ);
}

static int bind_library(struct dl_phdr_info *info, size_t size, void *data)
{
    static const ElfW(Sxword) tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    struct binding *binding = data;
    const ElfW(Phdr) *section = segment_of(info, PT_DYNAMIC);
    if (binding->index++ < binding->first || !section)
        return 0;
    const struct link_map library = {.l_addr = info->dlpi_addr,
                                     .l_ld = (ElfW(Dyn) *)(info->dlpi_addr + section->p_vaddr)};
    const ElfW(Sym) *symbols = table_of(&library, DT_SYMTAB);
    const char *names = table_of(&library, DT_STRTAB);
    /* Other relocations change code, or have another form. */
    bool is_usual =
        sizeof(void *) == 8 && !value_of(&library, DT_REL) && !(value_of(&library, DT_FLAGS) & DF_TEXTREL);
    for (size_t table = 0; is_usual && binding->index <= binding->end && table < 2; table++) {
        const ElfW(Rela) *relocations = table_of(&library, tables[table][0]);
        for (size_t i = 0; relocations && i < value_of(&library, tables[table][1]) / sizeof *relocations;
             i++) {
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
            const char *name = names + symbol->st_name;
            void *function = symbol->st_shndx == SHN_UNDEF && binding->is_wanted(name)
                                 ? function_in(the_probe(), name)
                                 : NULL;
            if (function)
                write_slot(info, info->dlpi_addr + relocations[i].r_offset, function);
        }
    }
    return 0;
}

void dynamic_bind_to_probe(size_t first, size_t end, bool (*is_wanted)(const char *name))
{
    dl_iterate_phdr(bind_library, &(struct binding){0, first, end, is_wanted});
}
