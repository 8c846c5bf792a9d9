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

static const ElfW(Sym) * symbol_in(const struct link_map *library, const char *name)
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
            return &symbols[i];
    return NULL;
}

static void *function_in(const struct link_map *library, const char *name)
{
    const ElfW(Sym) *symbol = symbol_in(library, name);
    return symbol ? (void *)(library->l_addr + symbol->st_value) : NULL;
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

static const struct link_map *the_allocator(void)
{
    static const struct link_map *_Atomic found;
    for (const struct link_map *library = found ? NULL : the_probe(); !found && library && library->l_next;
         library = library->l_next)
        if (function_in(library->l_next, "malloc"))
            found = library->l_next;
    return found;
}

/* A library's code lies between its start and its dynamic section. */
bool dynamic_is_in_allocator(const void *address)
{
    const struct link_map *library = the_allocator();
    return library && library->l_addr <= (uintptr_t)address && (uintptr_t)address < (uintptr_t)library->l_ld;
}

struct binding {
    size_t index, first, end;
    bool (*is_wanted)(const char *name); /* of the probe's own, or else */
    const ElfW(Sym) * symbol; /* of the allocator, which has `name` and `old`, and gets `replacement` */
    const char *name;
    void *old, *replacement;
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

/* So that all later bindings get the replacement. */
static void change_symbol(const struct dl_phdr_info *info, const struct binding *binding)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    ElfW(Addr) *value = (ElfW(Addr) *)&binding->symbol->st_value;
    void *page = (void *)((uintptr_t)value & -page_size);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
                         (segment->p_flags & PF_W ? PROT_WRITE : 0);
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)value - info->dlpi_addr - segment->p_vaddr < segment->p_memsz &&
            mprotect(page, page_size, protection | PROT_WRITE) == 0) {
            *value = (uintptr_t)binding->replacement - info->dlpi_addr;
            mprotect(page, page_size, protection);
        }
    }
}

/* NULL if the slot stays as it is. */
static void *function_for(const struct binding *binding, const ElfW(Sym) * symbol, const char *name,
                          uintptr_t slot)
{
    if (binding->is_wanted)
        return symbol->st_shndx == SHN_UNDEF && binding->is_wanted(name) ? function_in(the_probe(), name)
                                                                         : NULL;
    return are_equal(name, binding->name) && *(void **)slot == binding->old ? binding->replacement : NULL;
}

static int bind_library(struct dl_phdr_info *info, size_t size, void *data)
{
    static const ElfW(Sxword) tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    struct binding *binding = data;
    const ElfW(Phdr) *section = segment_of(info, PT_DYNAMIC);
    if (binding->index++ < binding->first || !section)
        return 0;
    if (binding->symbol)
        change_symbol(info, binding);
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
            uintptr_t slot = info->dlpi_addr + relocations[i].r_offset;
            void *function = function_for(binding, symbol, name, slot);
            if (function)
                write_slot(info, slot, function);
        }
    }
    return 0;
}

void dynamic_bind_to_probe(size_t first, size_t end, bool (*is_wanted)(const char *name))
{
    dl_iterate_phdr(bind_library, &(struct binding){0, first, end, .is_wanted = is_wanted});
}

void dynamic_replace_in_allocator(const char *name, void *replacement, void **old)
{
    const ElfW(Sym) *symbol = the_allocator() ? symbol_in(the_allocator(), name) : NULL;
    if (!symbol)
        return;
    *old = function_in(the_allocator(), name);
    dl_iterate_phdr(bind_library, &(struct binding){0, 0, SIZE_MAX, NULL, symbol, name, *old, replacement});
}
