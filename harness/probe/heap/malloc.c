#include "probe/heap/malloc.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probe/context.h"
#include "probe/heap/blocks.h"
#include "probe/heap/sanitizer.h"
#include "probe/heap/tallies.h"
#include "probe/system.h"

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *);
} next;

static enum {
    UNRESOLVED,
    RESOLVING,
    RESOLVED
} resolution;

/* Then its hooks count the blocks. The functions here end in tail calls, and so stay out of its stacks. */
static bool has_sanitizer;

/* dlsym may allocate while the allocator is being looked up. Those blocks come from here, and stay. */
static alignas(max_align_t) char bootstrap_pool[16384];
static size_t bootstrap_used;

static void *bootstrap_allocate(size_t size)
{
    if (size >= sizeof bootstrap_pool - bootstrap_used)
        return NULL;
    void *block = bootstrap_pool + bootstrap_used;
    bootstrap_used += (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    return block;
}

static bool is_bootstrap_block(const void *block)
{
    return (uintptr_t)block - (uintptr_t)bootstrap_pool < sizeof bootstrap_pool;
}

static size_t size_unknown(void *block)
{
    return 0;
}

static bool in_one_library(const void *a, const void *b)
{
    Dl_info first;
    Dl_info second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

#define RESOLVE(name) (next.name = (__typeof__(next.name))dlsym(RTLD_NEXT, #name))

/* The first allocation comes before the second thread, so this needs no lock. */
__attribute__((cold, noinline)) static bool resolve_allocator(void)
{
    if (resolution == UNRESOLVED) {
        resolution = RESOLVING;
        RESOLVE(malloc);
        RESOLVE(calloc);
        RESOLVE(realloc);
        RESOLVE(memalign);
        RESOLVE(aligned_alloc);
        RESOLVE(valloc);
        RESOLVE(pvalloc);
        RESOLVE(posix_memalign);
        RESOLVE(free);
        RESOLVE(malloc_usable_size);
        /* One allocator must never be asked about another's blocks. */
        if (!in_one_library((void *)next.malloc, (void *)next.malloc_usable_size))
            next.malloc_usable_size = size_unknown;
        /* Other allocators pack blocks more closely, and have functions of their own to take them with. */
        if (in_one_library((void *)next.malloc, (void *)gnu_get_libc_version))
            block_map_shift = sizeof(void *) == 8 ? 5 : 4;
        else
            blocks_note_unseen();
        has_sanitizer = sanitizer_is_present();
        /* tcmalloc allocates when it is first asked for a size. */
        if (!has_sanitizer) {
            void *block = next.malloc(1);
            next.malloc_usable_size(block);
            next.free(block);
        }
        resolution = RESOLVED;
    }
    return resolution == RESOLVED;
}

static inline bool allocator_is_ready(void)
{
    return resolution == RESOLVED || resolve_allocator();
}

static inline bool follows_blocks(void)
{
    return atomic_load_explicit(&blocks_are_followed, memory_order_relaxed);
}

static inline void *count_allocated(void *block, size_t asked_size, const void *caller,
                                    union block_entry before)
{
    if (!block)
        return NULL;
    size_t size = next.malloc_usable_size(block);
    tally_allocated(size);
    if (follows_blocks())
        blocks_allocated(block, asked_size, size, caller, before);
    return block;
}

static PROBE_THREAD_LOCAL unsigned allocations_to_failure;

unsigned heap_fail_allocation(unsigned number)
{
    unsigned left = allocations_to_failure;
    allocations_to_failure = number;
    return left;
}

static inline bool must_fail(void)
{
    if (__builtin_expect(allocations_to_failure == 0, 1) || inside_probe || --allocations_to_failure > 0)
        return false;
    errno = ENOMEM;
    return true;
}

#define COUNTED(block, size)                                                                                 \
    (must_fail()     ? NULL                                                                                  \
     : has_sanitizer ? (block)                                                                               \
                     : count_allocated(block, size, __builtin_return_address(0), (union block_entry){0}))

PROBE_EXPORT void *malloc(size_t size)
{
    return allocator_is_ready() ? COUNTED(next.malloc(size), size) : bootstrap_allocate(size);
}

void *heap_allocate(size_t size, size_t alignment, const void *caller)
{
    if (!allocator_is_ready())
        return bootstrap_allocate(size);
    return count_allocated(alignment ? next.memalign(alignment, size) : next.malloc(size), size, caller,
                           (union block_entry){0});
}

PROBE_EXPORT void *calloc(size_t count, size_t size)
{
    return allocator_is_ready() ? COUNTED(next.calloc(count, size), count * size)
                                : bootstrap_allocate(count * size);
}

static inline void count_and_free(void *block)
{
    if (!block || is_bootstrap_block(block) || !allocator_is_ready())
        return;
    if (has_sanitizer) {
        next.free(block);
        return;
    }
    union block_entry entry = follows_blocks() ? blocks_detach(block) : (union block_entry){0};
    tally_freed(entry.bits && !entry.is_large ? (size_t)block_entry_size(entry)
                                              : next.malloc_usable_size(block));
    if (entry.has_site)
        blocks_freed(entry);
    next.free(block);
}

PROBE_EXPORT void free(void *block)
{
    count_and_free(block);
}

void heap_free(void *block)
{
    count_and_free(block);
}

static void *move_bootstrap_block(const char *block, size_t size)
{
    size_t available = (size_t)(bootstrap_pool + bootstrap_used - block);
    void *moved = malloc(size);
    return moved ? memcpy(moved, block, size < available ? size : available) : NULL;
}

PROBE_EXPORT void *realloc(void *block, size_t size)
{
    if (!block)
        return allocator_is_ready() ? COUNTED(next.malloc(size), size) : bootstrap_allocate(size);
    if (is_bootstrap_block(block) || !allocator_is_ready())
        return move_bootstrap_block(block, size);
    if (size > 0 && must_fail())
        return NULL;
    if (has_sanitizer)
        return next.realloc(block, size);
    size_t old_size = next.malloc_usable_size(block);
    bool is_followed = follows_blocks();
    union block_entry old = is_followed ? blocks_begin_move(block) : (union block_entry){0};
    void *moved = next.realloc(block, size);
    if (!moved && size > 0) {
        blocks_kept(block, old);
    } else {
        /* First, or its site would seem to hold both. */
        blocks_freed(old);
        count_allocated(moved, size, __builtin_return_address(0), old);
        tally_freed(old_size);
    }
    if (is_followed)
        blocks_end_move();
    return moved;
}

PROBE_EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) {
        errno = ENOMEM;
        return NULL;
    }
    return realloc(block, total);
}

PROBE_EXPORT void *memalign(size_t alignment, size_t size)
{
    return allocator_is_ready() ? COUNTED(next.memalign(alignment, size), size) : NULL;
}

PROBE_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return allocator_is_ready() ? COUNTED(next.aligned_alloc(alignment, size), size) : NULL;
}

PROBE_EXPORT void *valloc(size_t size)
{
    return allocator_is_ready() ? COUNTED(next.valloc(size), size) : NULL;
}

PROBE_EXPORT void *pvalloc(size_t size)
{
    return allocator_is_ready() ? COUNTED(next.pvalloc(size), size) : NULL;
}

PROBE_EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    int failure = allocator_is_ready() && !must_fail() ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!failure && !has_sanitizer)
        count_allocated(*block, size, __builtin_return_address(0), (union block_entry){0});
    return failure;
}

/* Looks the functions up as a driver would. One that the process does not have cannot hide anything. */
static bool planted_block_is_counted(const char *allocate_name, const char *release_name)
{
    enum {
        PLANTED_SIZE = 40000
    };
    void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(RTLD_DEFAULT, allocate_name);
    void (*release)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, release_name);
    if (!allocate || !release)
        return true;
    const struct wire_tally *tally = tally_of_this_thread();
    int64_t allocated = tally->bytes_allocated;
    int64_t freed = tally->bytes_freed;
    release(allocate(PLANTED_SIZE));
    return tally->bytes_allocated - allocated >= PLANTED_SIZE && tally->bytes_freed - freed >= PLANTED_SIZE;
}

void heap_prove(char *reason, size_t size)
{
    const char *unseen = NULL;
    if (!planted_block_is_counted("malloc", "free"))
        unseen = "malloc";
    else if (!planted_block_is_counted(sizeof(size_t) == 8 ? "_Znwm" : "_Znwj", "_ZdlPv"))
        unseen = "C++ new";
    reason[0] = '\0';
    if (unseen)
        snprintf(reason, size, "a block from %s went uncounted with the allocator in %s", unseen,
                 symbol_library_name((void *)next.malloc));
}
