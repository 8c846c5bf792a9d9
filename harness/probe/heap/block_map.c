#include "probe/heap/block_map.h"

#include <pthread.h>

#include "probe/own_memory.h"

enum {
    NODE_SIZE = MAP_NODE_SLOTS * sizeof(block_slot),
    FIRST_CHUNK_SIZE = 16 * NODE_SIZE,
    MOST_TOP_SLOTS_IN_USE = 1024
};

unsigned block_map_shift = 3;
void *_Atomic block_map_top[MAP_TOP_SLOTS];

/* The lock guards the rest. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *next_node, *chunk_end;
static size_t all_chunks_size;
/* So that a walk does not touch every page of the top. */
static _Atomic uint32_t top_slots_in_use[MOST_TOP_SLOTS_IN_USE];
static _Atomic size_t top_slot_count;

static void *new_node(void)
{
    if (next_node == chunk_end) {
        size_t size = FIRST_CHUNK_SIZE + all_chunks_size / 4 / NODE_SIZE * NODE_SIZE;
        next_node = own_memory_take(size);
        chunk_end = next_node ? next_node + size : NULL;
        if (!next_node)
            return NULL;
        all_chunks_size += size;
    }
    next_node += NODE_SIZE;
    return next_node - NODE_SIZE;
}

static void *child_of(void *_Atomic *slot)
{
    if (!*slot)
        *slot = new_node();
    return *slot;
}

block_slot *block_map_extend(uintptr_t address)
{
    uint64_t place = address >> block_map_shift;
    uint64_t top_slot = place >> 3 * MAP_NODE_BITS;
    if (top_slot >= MAP_TOP_SLOTS)
        return NULL;
    pthread_mutex_lock(&lock);
    void *node = block_map_top[top_slot];
    if (!node && top_slot_count < MOST_TOP_SLOTS_IN_USE && (node = child_of(&block_map_top[top_slot]))) {
        top_slots_in_use[top_slot_count] = (uint32_t)top_slot;
        top_slot_count++;
    }
    for (int level = 2; level > 0 && node; level--)
        node = child_of((void *_Atomic *)node + (place >> level * MAP_NODE_BITS) % MAP_NODE_SLOTS);
    pthread_mutex_unlock(&lock);
    return block_map_find(address);
}

static void walk_leaf(block_slot *leaf, uint64_t first_place, block_action *action, void *context)
{
    for (size_t i = 0; i < MAP_NODE_SLOTS; i++) {
        union block_entry entry = {atomic_load_explicit(&leaf[i], memory_order_relaxed)};
        if (entry.bits)
            action(context,
                   (uintptr_t)((first_place + i) << block_map_shift) +
                       (uintptr_t)entry.offset * BLOCK_SIZE_UNIT,
                   &leaf[i], entry);
    }
}

static uint64_t top_slot_in_use_from(uint64_t least)
{
    uint64_t lowest = MAP_TOP_SLOTS;
    for (size_t i = 0; i < top_slot_count; i++)
        if (top_slots_in_use[i] >= least && top_slots_in_use[i] < lowest)
            lowest = top_slots_in_use[i];
    return lowest;
}

void block_map_walk(block_action *action, void *context)
{
    for (uint64_t top = top_slot_in_use_from(0); top < MAP_TOP_SLOTS; top = top_slot_in_use_from(top + 1)) {
        void *_Atomic *upper = block_map_top[top];
        for (uint64_t i = 0; i < MAP_NODE_SLOTS; i++) {
            void *_Atomic *lower = upper[i];
            for (uint64_t j = 0; lower && j < MAP_NODE_SLOTS; j++)
                if (lower[j])
                    walk_leaf(lower[j], ((top * MAP_NODE_SLOTS + i) * MAP_NODE_SLOTS + j) * MAP_NODE_SLOTS,
                              action, context);
        }
    }
}

void block_map_forget_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}
