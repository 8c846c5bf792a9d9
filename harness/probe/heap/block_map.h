/* An entry for each live heap block, found from its address without a lock. It takes a quarter as much memory
 * as the pages in which blocks start, and as much under other allocators than glibc's. */
#ifndef CLLEAK_PROBE_HEAP_BLOCK_MAP_H
#define CLLEAK_PROBE_HEAP_BLOCK_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BLOCK_SIZE_BITS = 25,
    BLOCK_SIZE_UNIT = 8,
    BLOCK_LARGE_SIZE_UNIT = 4096,
    MAP_NODE_BITS = 9,
    MAP_NODE_SLOTS = 1 << MAP_NODE_BITS,
    MAP_TOP_SLOTS = 1 << 17
};

/* All zero where no block starts. */
union block_entry {
    uint64_t bits;
    struct {
        uint16_t index; /* of its site if it has one, and otherwise of its kind */
        uint16_t visit; /* of that site, in which it was allocated */
        unsigned size : BLOCK_SIZE_BITS, is_large : 1;
        unsigned offset : 2; /* in units of size, from the lowest address that has this entry */
        unsigned owner : 2;
        unsigned has_site : 1, is_lost : 1;
    };
};

typedef _Atomic uint64_t block_slot;

/* No two blocks start within two to this power bytes. It must be set before the first block comes. */
extern unsigned block_map_shift;
extern void *_Atomic block_map_top[MAP_TOP_SLOTS];

/* NULL if no block has ever started near it. This is on the path of every allocation. */
static inline block_slot *block_map_find(uintptr_t address)
{
    uint64_t place = address >> block_map_shift;
    void *node = block_map_top[(place >> 3 * MAP_NODE_BITS) % MAP_TOP_SLOTS];
    for (int level = 2; level > 0 && node; level--)
        node = ((void *_Atomic *)node)[(place >> level * MAP_NODE_BITS) % MAP_NODE_SLOTS];
    return node ? (block_slot *)node + place % MAP_NODE_SLOTS : NULL;
}

/* Makes room for it. NULL when memory has run out. */
block_slot *block_map_extend(uintptr_t address);

/* Rounds the size up. */
static inline union block_entry block_entry_of(uintptr_t address, size_t size, uint16_t kind, unsigned owner)
{
    bool is_large = size >= ((size_t)BLOCK_SIZE_UNIT << BLOCK_SIZE_BITS) - BLOCK_SIZE_UNIT;
    size_t units = is_large ? (size - 1) / BLOCK_LARGE_SIZE_UNIT + 1 : (size + 7) / BLOCK_SIZE_UNIT;
    unsigned most = (1U << BLOCK_SIZE_BITS) - 1;
    return (union block_entry){.index = kind,
                               .owner = owner & 3,
                               .size =
                                   (units < most ? (unsigned)units : most) & ((1U << BLOCK_SIZE_BITS) - 1),
                               .is_large = is_large,
                               .offset = (address & ((1U << block_map_shift) - 1)) / BLOCK_SIZE_UNIT & 3};
}

static inline int64_t block_entry_size(union block_entry entry)
{
    return (int64_t)entry.size * (entry.is_large ? BLOCK_LARGE_SIZE_UNIT : BLOCK_SIZE_UNIT);
}

typedef void block_action(void *context, uintptr_t address, block_slot *slot, union block_entry entry);
/* In the order of their addresses. Other threads may change entries meanwhile. */
void block_map_walk(block_action *action, void *context);
/* In the child of a fork, which may have inherited the lock held. */
void block_map_forget_lock(void);

#endif
