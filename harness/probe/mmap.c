#include "probe/mmap.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "probe/context.h"
#include "probe/dynamic_section.h"
#include "probe/heap/blocks.h"
#include "probe/sites.h"

enum {
    SMALLEST_ARENA = 1 << 20
};

static struct wire_own_mappings before_link;
static _Atomic(struct wire_own_mappings *) mappings = &before_link;

void mmap_keep_own_mappings_in(struct wire_own_mappings *shared)
{
    shared = shared ? shared : &before_link;
    memmove(shared, mappings, sizeof *shared);
    mappings = shared;
}

static void count_for_driver(int64_t bytes)
{
    struct wire_trace *trace = sites_trace();
    if (trace && !inside_probe && current_owner() != OWNER_PROGRAM)
        trace->mapped_by_driver += bytes;
}

static void *map_for(const void *caller, void *address, size_t size, int protection, int flags, int fd,
                     off_t offset)
{
    static void *_Atomic next;
    if (!next)
        next = dynamic_next_function("mmap");
    void *memory = ((__typeof__(mmap) *)next)(address, size, protection, flags, fd, offset);
    bool may_be_arena = size >= SMALLEST_ARENA && flags & MAP_ANONYMOUS && flags & MAP_PRIVATE;
    if (memory == MAP_FAILED || dynamic_is_in_allocator(caller))
        return memory;
    /* A fixed one takes the place of another. */
    count_for_driver(flags & MAP_FIXED ? 0 : (int64_t)size);
    if (may_be_arena && !inside_probe && current_owner() == OWNER_PROGRAM) {
        struct wire_own_mappings *kept = mappings;
        uint64_t index = kept->count++ % WIRE_OWN_MAPPINGS;
        kept->latest[index].start = (uintptr_t)memory;
        kept->latest[index].end = (uintptr_t)memory + size;
    }
    return memory;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are reserved
PROBE_EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return map_for(__builtin_return_address(0), address, size, protection, flags, fd, offset);
}

PROBE_EXPORT int munmap(void *address, size_t size)
{
    static void *_Atomic next;
    if (!next)
        next = dynamic_next_function("munmap");
    int failed = ((__typeof__(munmap) *)next)(address, size);
    if (!failed && !dynamic_is_in_allocator(__builtin_return_address(0)))
        count_for_driver(-(int64_t)size);
    return failed;
}

/* What it gives lies among the blocks of malloc. */
PROBE_EXPORT void *sbrk(intptr_t change)
{
    if (change > 0)
        blocks_note_unseen();
    return ((__typeof__(sbrk) *)dynamic_next_function("sbrk"))(change);
}

#if SIZE_MAX == UINT64_MAX
PROBE_EXPORT void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    return map_for(__builtin_return_address(0), address, size, protection, flags, fd, offset);
}
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
