#include "probe/scan/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "probe/heap/blocks.h"
#include "probe/heap/sanitizer.h"
#include "probe/own_memory.h"
#include "probe/threads.h"

enum {
    WORD = sizeof(uint64_t),
    BYTES_AT_ONCE = 256 << 10,
    PAGES_AT_ONCE = 4096,
    GLIBC_ARENA_SIZE = 64 << 20
};

/* The program stands still for about a second for each of these GiB, and for each TiB of address space. */
static const uint64_t most_bytes_to_read = UINT64_C(4) << 30;
static const uint64_t most_address_space = UINT64_C(1) << 41;

/* The others may hold a tag. */
static const uint64_t address_bits = (UINT64_C(1) << 48) - 1;

struct reader {
    struct graph *graph;
    const struct wire_trace *trace;
    uintptr_t stack_pointer, page_size, mapping_end;
    struct address_range shadow; /* of a sanitizer */
    bool finds_hidden;
    int memory, page_table;
    uint64_t bytes_read, address_space;
    size_t next_block; /* the first that does not end before what is being read */
    uint64_t pages[PAGES_AT_ONCE];
    char bytes[BYTES_AT_ONCE + WORD];
    char text[2 * PATH_MAX];
};

/* A part of a mapping, in which all that lies outside the blocks is of one kind. */
struct region {
    struct address_range range;
    struct root root;
    bool is_free; /* memory of malloc's, whose pointers are stale */
};

static void consider_hidden(struct graph *graph, const struct pointer_place *place, const char *bytes)
{
    uint64_t word;
    for (size_t offset = 0; offset < WORD; offset++) {
        memcpy(&word, bytes + offset, WORD);
        graph_consider_word(graph, place, word & address_bits);
    }
    memcpy(&word, bytes, WORD);
    /* An integer of Python has digits of 30 bits, and one of Ruby, OCaml or Erlang has a tag below it. */
    graph_consider_word(graph, place, (word & UINT32_MAX) + (word >> 32 << 30));
    for (int tag_bits = 1; tag_bits <= 4; tag_bits++)
        graph_consider_word(graph, place, word >> tag_bits);
    graph_consider_word(graph, place, ~word);
}

static void read_words(struct reader *reader, struct pointer_place place, const char *bytes, size_t size)
{
    for (size_t at = 0; at + WORD <= size; at += WORD, place.root.address += WORD) {
        uint64_t words[2];
        memcpy(words, bytes + at, sizeof words);
        /* Of a run of equal words, the last says it all. */
        if (words[0] == words[1] && at + sizeof words <= size)
            continue;
        if (reader->finds_hidden && !place.root.is_drivers)
            consider_hidden(reader->graph, &place, bytes + at);
        else
            graph_consider_word(reader->graph, &place, words[0] & address_bits);
    }
}

static const struct block *block_ending_after(struct reader *reader, uintptr_t address)
{
    const struct block *blocks = reader->graph->blocks.items;
    size_t count = reader->graph->blocks.count;
    while (reader->next_block < count && blocks[reader->next_block].end <= address)
        reader->next_block++;
    return reader->next_block < count ? &blocks[reader->next_block] : NULL;
}

/* What cannot be read has been unmapped since, and so holds nothing. */
static void read_resident(struct reader *reader, const struct region *region, uintptr_t start, uintptr_t end)
{
    /* With the word behind, into which an unaligned pointer may reach. */
    ssize_t length = pread(reader->memory, reader->bytes,
                           end - start + (end < reader->mapping_end ? WORD : 0), (off_t)start);
    end = length <= 0 ? start : (size_t)length < end - start ? start + (size_t)length : end;
    reader->bytes_read += end - start;
    for (uintptr_t at = start, until; at < end; at = until) {
        const struct block *block = block_ending_after(reader, at);
        bool is_inside = block && block->start <= at;
        until = !block ? end : is_inside ? block->end : block->start;
        until = until < end ? until : end;
        struct pointer_place place = {NO_NODE, region->root};
        if (is_inside)
            place = (struct pointer_place){
                block->node, {.holder_kind = HOLDER_BLOCK, .is_drivers = block->owner == OWNER_CALL}};
        place.root.address = at;
        if (is_inside || !region->is_free)
            read_words(reader, place, reader->bytes + (at - start), until - at);
    }
}

static bool read_region(struct reader *reader, const struct region *region)
{
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    uintptr_t page_size = reader->page_size;
    reader->address_space += region->range.end - region->range.start;
    for (uintptr_t at = region->range.start; at < region->range.end;) {
        uintptr_t first = at / page_size;
        size_t count = (region->range.end - 1) / page_size - first + 1;
        count = count < PAGES_AT_ONCE ? count : PAGES_AT_ONCE;
        if (reader->bytes_read > most_bytes_to_read || reader->address_space > most_address_space ||
            pread(reader->page_table, reader->pages, count * WORD, (off_t)(first * WORD)) !=
                (ssize_t)(count * WORD))
            return false;
        for (size_t page = 0, run; page < count; page += run) {
            bool is_resident = reader->pages[page] & present_or_swapped;
            run = 1;
            while (is_resident && page + run < count && (run + 1) * page_size <= BYTES_AT_ONCE &&
                   reader->pages[page + run] & present_or_swapped)
                run++;
            uintptr_t until = (first + page + run) * page_size;
            until = until < region->range.end ? until : region->range.end;
            if (is_resident)
                read_resident(reader, region, at, until);
            at = until;
        }
    }
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Takes the permissions as procfs gives them. */
static bool may_hold_pointers(const char *permissions, const char *name)
{
    bool is_shared_memory = starts_with(name, "/dev/zero") || starts_with(name, "/dev/shm/") ||
                            starts_with(name, "/SYSV") || starts_with(name, "[anon") ||
                            (starts_with(name, "/memfd:") && !starts_with(name, "/memfd:clleak-"));
    if (permissions[0] != 'r' || (*name && permissions[1] != 'w'))
        return false;
    if (permissions[3] == 's' || is_shared_memory)
        return is_shared_memory;
    return !*name || strcmp(name, "[heap]") == 0 || starts_with(name, "[stack") ||
           (*name == '/' && !starts_with(name, "/dev/") && !starts_with(name, "/sys/"));
}

/* The end of glibc's own memory at the start of a mapping. An arena is aligned, and begins with a pointer. */
static uintptr_t end_of_heap(struct reader *reader, struct address_range mapping, const char *name)
{
    if (!blocks_are_all_known())
        return 0;
    if (strcmp(name, "[heap]") == 0)
        return mapping.end;
    const struct block *block = block_ending_after(reader, mapping.start);
    uintptr_t end =
        mapping.end - mapping.start < GLIBC_ARENA_SIZE ? mapping.end : mapping.start + GLIBC_ARENA_SIZE;
    uintptr_t first_word = 0;
    bool is_arena = !*name && mapping.start % GLIBC_ARENA_SIZE == 0 && block &&
                    block->start > mapping.start && block->start < end &&
                    pread(reader->memory, &first_word, sizeof first_word, (off_t)mapping.start) > 0 &&
                    first_word;
    return is_arena ? end : 0;
}

static bool is_driver(const struct wire_trace *trace, const struct wire_module *module)
{
    if (module >= trace->modules + trace->modules_before_driver &&
        module < trace->modules + trace->modules_with_driver)
        return true;
    for (uint32_t i = 0; i < trace_driver_count(trace); i++)
        if (strncmp(trace->drivers[i].library.path, module->library.path, WIRE_PATH_SIZE) == 0)
            return true;
    return false;
}

/* The C library and the dynamic linker hold large blocks that they have hardly written to. */
static enum holder_kind holder_in_library(const struct wire_module *module)
{
    bool is_systems = strstr(module->library.path, "/libc.so") || strstr(module->library.path, "/ld-");
    return is_systems ? HOLDER_DOUBTFUL : HOLDER_LIBRARYS_VARIABLE;
}

/* Ends the region where the range begins or ends, and returns whether it lies inside. */
static bool cut_at(struct region *region, uintptr_t start, uintptr_t end)
{
    uintptr_t border = start > region->range.start ? start : end;
    if (border > region->range.start && border < region->range.end)
        region->range.end = border;
    return start <= region->range.start && region->range.start < end;
}

static bool read_mapping(struct reader *reader, struct address_range mapping, const char *name)
{
    const struct wire_trace *trace = reader->trace;
    uintptr_t heap_end = end_of_heap(reader, mapping, name);
    uintptr_t driver_stack_top = threads_driver_stack_in(mapping);
    bool is_stack = starts_with(name, "[stack");
    bool has_unused_part =
        is_stack && mapping.start <= reader->stack_pointer && reader->stack_pointer < mapping.end;
    reader->mapping_end = mapping.end;
    for (uintptr_t at = has_unused_part ? reader->stack_pointer / WORD * WORD : mapping.start;
         at < mapping.end;) {
        struct region region = {{at, mapping.end},
                                .root.holder_kind = is_stack ? HOLDER_STACK : HOLDER_MAPPING};
        struct address_range own = own_memory_from(at);
        bool is_probes = cut_at(&region, own.start, own.end);
        is_probes |= cut_at(&region, reader->shadow.start, reader->shadow.end);
        region.is_free = cut_at(&region, 0, heap_end);
        region.root.is_drivers = cut_at(&region, 0, driver_stack_top);
        for (uint32_t i = 0; i < trace->module_count && i < TRACE_MOST_MODULES; i++) {
            if (!cut_at(&region, trace->modules[i].start, (trace->modules[i].end + WORD - 1) / WORD * WORD))
                continue;
            region.is_free = false;
            is_probes |= i == trace->probe_module;
            region.root.holder_kind =
                (uint8_t)(i == 0 ? HOLDER_PROGRAMS_VARIABLE : holder_in_library(&trace->modules[i]));
            region.root.is_drivers = is_driver(trace, &trace->modules[i]);
        }
        if (!is_probes && !read_region(reader, &region))
            return false;
        at = region.range.end;
    }
    return true;
}

/* Takes "START-END PERMISSIONS OFFSET DEVICE INODE NAME". `done` is the end of the last mapping, since a list
 * that changes while it is read may repeat one. */
static bool read_listed_mapping(struct reader *reader, char *line, uintptr_t *done)
{
    enum {
        FIELDS_BEFORE_NAME = 5
    };
    char *permissions;
    struct address_range mapping = {.start = strtoull(line, &permissions, 16)};
    mapping.end = strtoull(permissions + 1, &permissions, 16);
    for (int field = 0; field < FIELDS_BEFORE_NAME; field++) {
        line += strcspn(line, " ");
        line += strspn(line, " ");
    }
    mapping.start = mapping.start > *done ? mapping.start : *done;
    *done = mapping.end > *done ? mapping.end : *done;
    return mapping.start >= mapping.end || !may_hold_pointers(permissions + 1, line) ||
           read_mapping(reader, mapping, line);
}

static bool read_all_mappings(struct reader *reader, int list)
{
    uintptr_t done = 0;
    size_t kept = 0;
    ssize_t length;
    while ((length = read(list, reader->text + kept, sizeof reader->text - kept)) > 0) {
        char *line = reader->text;
        char *end = reader->text + kept + length;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            *newline = '\0';
            if (!read_listed_mapping(reader, line, &done))
                return false;
        }
        kept = (size_t)(end - line);
        memmove(reader->text, line, kept);
    }
    return length == 0 && kept == 0 && reader->bytes_read > 0;
}

bool memory_read_pointers(struct graph *graph, const struct wire_trace *trace, uintptr_t stack_pointer,
                          bool finds_hidden)
{
    struct reader *reader = graph_map_scratch(sizeof *reader);
    if (!reader)
        return false;
    reader->graph = graph;
    reader->trace = trace;
    reader->stack_pointer = stack_pointer;
    reader->page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    reader->finds_hidden = finds_hidden;
    reader->shadow = sanitizer_shadow();
    int list = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    reader->memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    reader->page_table = open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    bool has_read_all = sizeof(void *) == WORD && read_all_mappings(reader, list);
    close(list);
    close(reader->memory);
    close(reader->page_table);
    munmap(reader, sizeof *reader);
    return has_read_all;
}
