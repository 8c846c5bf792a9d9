#include "trace/symbols.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

struct symbol {
    uint64_t start, size;
    const char *name;
    int rank; /* among names for one address: a global one, then a weak one, then a local one */
};

/* Of the code of one function, which may have several. */
struct function_range {
    Dwarf_Addr start, end;
    Dwarf_Die function;
};

struct unit {
    const void *identity;
    struct {
        struct function_range *items;
        size_t count;
    } ranges;
};

struct symbols {
    /* libdw's own search for scopes walks the whole unit for each address, which takes 10 ms in one with
     * templates. */
    struct arena arena;
    struct {
        struct unit *items;
        size_t count;
    } units;
    /* libdw's own search decodes the whole table for each address, which takes 20 ms in a driver with LLVM.
     */
    struct symbol *table;
    size_t count;
    bool has_table;
    Dwfl *session;
    Dwfl_Module *module;
    bool wants_lines;
};

struct symbols *symbols_open(const char *path, bool wants_lines)
{
    /* By build ID alone: the standard search would ask a server, and could take minutes. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    struct symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return NULL;
    symbols->wants_lines = wants_lines;
    symbols->session = dwfl_begin(&callbacks);
    if (symbols->session) {
        symbols->module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
        dwfl_report_end(symbols->session, NULL, NULL);
    }
    if (symbols->module)
        return symbols;
    symbols_close(symbols);
    return NULL;
}

const char *symbols_build_id(struct arena *arena, struct symbols *symbols)
{
    const unsigned char *bytes;
    GElf_Addr address;
    const char *text = NULL;
    for (int i = 0, size = dwfl_module_build_id(symbols->module, &bytes, &address); i < size; i++)
        text = arena_format(arena, "%s%02x", text ? text : "", bytes[i]);
    return text;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    dwfl_end(symbols->session);
    arena_free(&symbols->arena);
    free(symbols->table);
    free(symbols);
}

static void cut_parameters(char *function)
{
    char *at = strrchr(function, ')');
    for (int depth = 0; at && at > function; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* Rust ends a name with a hash, and spells its punctuation as $LT$, $u20$ and so on. */
static void make_rust_readable(char *name)
{
    static const char *const escapes[] = {"$LT$<", "$GT$>", "$RF$&", "$BP$*",
                                          "$LP$(", "$RP$)", "$C$,",  "$SP$@"};
    char *hash = strrchr(name, ':');
    if (!hash || hash == name || hash[1] != 'h' || strspn(hash + 2, "0123456789abcdef") != 16)
        return;
    hash[-1] = '\0';
    char *to = name;
    for (char *from = name; *from; to++) {
        from += text_starts_with(from, "_$") && (to == name || to[-1] == ':');
        char *end = *from == '$' ? strchr(from + 1, '$') : NULL;
        char character = (char)(end && from[1] == 'u' ? strtol(from + 2, NULL, 16) : *from);
        for (size_t i = 0; end && i < COUNT_OF(escapes); i++)
            if (strncmp(from, escapes[i], (size_t)(end + 1 - from)) == 0)
                character = escapes[i][end + 1 - from];
        bool is_separator = character == '.' && (from[1] == '.' || (to > name && to[-1] == ':'));
        *to = (char)(is_separator ? ':' : character);
        from = end ? end + 1 : from + 1;
    }
    *to = '\0';
}

/* A machine with a C++ driver has the C++ library, so clleak need not link it. */
static const char *readable_name(struct arena *arena, const char *name)
{
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (!name)
        return NULL;
    bool is_mangled = text_starts_with(name, "_Z");
    void *library = is_mangled && !demangle ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    if (library)
        demangle = (char *(*)(const char *, char *, size_t *, int *))dlsym(library, "__cxa_demangle");
    int status;
    /* A suffix such as .llvm.1234 tells copies of one function apart. */
    name = arena_copy(arena, name,
                      strstr(name, ".llvm.") ? (size_t)(strstr(name, ".llvm.") - name) : strlen(name));
    char *plain = is_mangled && demangle ? demangle(name, NULL, NULL, &status) : NULL;
    if (plain) {
        cut_parameters(plain);
        make_rust_readable(plain);
    }
    const char *copy = text_as_utf8(arena, plain ? plain : name, 300);
    free(plain);
    return copy;
}

static void read_table(struct symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);
    symbols->table = count > 0 ? calloc((size_t)count, sizeof *symbols->table) : NULL;
    symbols->has_table = true;
    for (int i = 1; symbols->table && i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(symbols->module, i, &symbol, &start, NULL, NULL, NULL);
        int binding = name ? GELF_ST_BIND(symbol.st_info) : STB_LOCAL;
        if (name && *name && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            symbols->table[symbols->count++] = (struct symbol){
                start, symbol.st_size, name, (binding == STB_GLOBAL) + (binding != STB_LOCAL)};
    }
}

/* In a stripped library the nearest symbol is mostly another function's, which its size gives away. */
static const char *symbol_at(struct symbols *symbols, uint64_t address)
{
    if (!symbols->has_table)
        read_table(symbols);
    const struct symbol *best = NULL;
    for (const struct symbol *symbol = symbols->table; symbol && symbol < symbols->table + symbols->count;
         symbol++)
        if (address - symbol->start < symbol->size &&
            (!best || symbol->start > best->start || symbol->rank > best->rank))
            best = symbol;
    return best ? best->name : NULL;
}

static const char *copy_of(struct arena *arena, const char *text)
{
    return text ? arena_format(arena, "%s", text) : NULL;
}

static struct source_place caller_of(struct arena *arena, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Word line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_place){0};
    return (struct source_place){NULL, copy_of(arena, dwarf_filesrc(files, file, NULL, NULL)), (int)line};
}

static int add_ranges(Dwarf_Die *function, void *context)
{
    struct symbols *symbols = context;
    struct unit *unit = &symbols->units.items[symbols->units.count - 1];
    struct function_range range = {.function = *function};
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &range.start, &range.end)) > 0;)
        if (range.start > 0) /* the linker has dropped the others */
            *APPEND(&symbols->arena, &unit->ranges) = range;
    return DWARF_CB_OK;
}

static const Dwarf_Die *function_at(struct symbols *symbols, Dwarf_Die *unit, Dwarf_Addr address)
{
    const struct unit *known = NULL;
    FOR_EACH (const struct unit, other, symbols->units)
        known = other->identity == unit->addr ? other : known;
    if (!known) {
        *APPEND(&symbols->arena, &symbols->units) = (struct unit){.identity = unit->addr};
        dwarf_getfuncs(unit, add_ranges, symbols, 0);
        known = &symbols->units.items[symbols->units.count - 1];
    }
    FOR_EACH (const struct function_range, range, known->ranges)
        if (address >= range->start && address < range->end)
            return &range->function;
    return NULL;
}

/* Adds a place for each inlined function, and returns the place in the function that holds them all. */
static struct source_place unfold_inlined(struct arena *arena, struct symbols *symbols, Dwarf_Die *unit,
                                          Dwarf_Addr address, struct source_place place,
                                          struct source_places *places)
{
    struct {
        Dwarf_Die *items;
        size_t count;
    } inlined = {0};
    const Dwarf_Die *function = function_at(symbols, unit, address);
    Dwarf_Die scope = function ? *function : (Dwarf_Die){0};
    for (bool has_more = function && dwarf_child(&scope, &scope) == 0; has_more;) {
        bool is_inside = dwarf_haspc(&scope, address) > 0;
        if (is_inside && dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            *APPEND(arena, &inlined) = scope;
        has_more = (is_inside ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope)) == 0;
    }
    for (size_t i = inlined.count; i-- > 0;) {
        place.function = readable_name(arena, dwarf_diename(&inlined.items[i]));
        *APPEND(arena, places) = place;
        place = caller_of(arena, unit, &inlined.items[i]);
    }
    return place;
}

/* libdw finds a unit only through .debug_aranges, which clang does not write. Where just some units have
 * entries there, it may give a neighbour. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

struct source_places symbols_look_up(struct arena *arena, struct symbols *symbols, uint64_t address)
{
    struct source_places places = {0};
    struct source_place place = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = symbols && symbols->wants_lines ? unit_at(symbols->module, address, &bias) : NULL;
    if (unit) {
        Dwarf_Line *line = dwarf_getsrc_die(unit, address - bias);
        if (line && dwarf_lineno(line, &place.line) == 0)
            place.file = copy_of(arena, dwarf_linesrc(line, NULL, NULL));
        place = unfold_inlined(arena, symbols, unit, address - bias, place, &places);
    }
    if (symbols)
        place.function = readable_name(arena, symbol_at(symbols, address));
    *APPEND(arena, &places) = place;
    return places;
}
