/* Ties heap blocks to the sites that allocated them. None of it is called in a run that decides a verdict. */
#include "probe/heap.h"

#include <pthread.h>

#include "probe/sites.h"
#include "probe/table.h"
#include "probe/tallies.h"

/* A build allocates 100,000 times, and a stack costs microseconds. So a few cycles first show which kinds of
 * allocation outlive their cycle, and where allocations are that many, only those kinds get a stack. */
enum {
    MANY_ALLOCATIONS_A_CYCLE = 2000,
    /* An array that grows has a new size, and so is of a new kind, each time. */
    SIZE_THAT_ALWAYS_GETS_A_STACK = 1024,
    KINDS = 1 << 16,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table blocks = {.record_size = sizeof(struct block_entry)};
static _Atomic enum {
    TAKING_ALL,
    SURVEYING,
    TAKING_SOME
} phase;
static _Atomic uint64_t allocations_surveyed;
static bool outlives_its_cycle[KINDS];

static uint32_t kind_of(size_t asked_size, const void *caller)
{
    uint64_t key = ((uintptr_t)caller ^ (uintptr_t)current_call << 20) + (uint64_t)asked_size * 0x10001;
    return (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 48);
}

void blocks_kept(struct block_entry entry)
{
    if (!entry.address)
        return;
    pthread_mutex_lock(&lock);
    struct block_entry *slot = table_insert(&blocks, entry.address);
    if (slot)
        *slot = entry;
    pthread_mutex_unlock(&lock);
}

void blocks_allocated(void *block, size_t asked_size, size_t usable_size, const void *caller)
{
    if (inside_probe || !sites_are_on())
        return;
    struct block_entry entry = {(uintptr_t)block, usable_size, 0, kind_of(asked_size, caller)};
    bool surveying = phase == SURVEYING;
    if (surveying)
        allocations_surveyed++;
    if (phase == TAKING_ALL || asked_size >= SIZE_THAT_ALWAYS_GETS_A_STACK ||
        (!surveying && outlives_its_cycle[entry.kind])) {
        inside_probe = true;
        entry.site = site_of_block(caller);
        inside_probe = false;
        site_add(entry.site, (int64_t)usable_size, 1);
    }
    if (entry.site || surveying)
        blocks_kept(entry);
}

struct block_entry blocks_detach(void *block)
{
    struct block_entry entry = {0};
    if (!sites_are_on())
        return entry;
    pthread_mutex_lock(&lock);
    struct block_entry *slot = table_find(&blocks, (uintptr_t)block);
    if (slot) {
        entry = *slot;
        table_remove(&blocks, slot);
    }
    pthread_mutex_unlock(&lock);
    return entry;
}

void blocks_freed(struct block_entry entry)
{
    site_add(entry.site, -(int64_t)entry.size, -1);
}

void blocks_cycle_ended(uint64_t cycle)
{
    if (cycle == BLOCKS_WARM_UP_CYCLES) {
        allocations_surveyed = 0;
        phase = SURVEYING;
        tallies_heap->follows_blocks = true;
    }
    if (cycle != BLOCKS_WARM_UP_CYCLES + BLOCKS_SURVEY_CYCLES)
        return;
    pthread_mutex_lock(&lock);
    for (size_t slot = 0; slot < blocks.capacity; slot++) {
        const struct block_entry *entry = table_slot(&blocks, slot);
        if (entry->address)
            outlives_its_cycle[entry->kind] = true;
    }
    pthread_mutex_unlock(&lock);
    phase = allocations_surveyed / BLOCKS_SURVEY_CYCLES < MANY_ALLOCATIONS_A_CYCLE ? TAKING_ALL : TAKING_SOME;
}

void blocks_stop(void)
{
    tallies_heap->follows_blocks = false;
    pthread_mutex_lock(&lock);
    table_clear(&blocks);
    pthread_mutex_unlock(&lock);
}

void blocks_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    blocks = (struct table){.record_size = blocks.record_size};
    phase = TAKING_ALL;
}
