#include "probe/heap/kinds.h"

#include "probe/heap/block_map.h"

_Atomic uint8_t kind_states[KINDS];

/* In bytes. One thread sweeps at a time. */
static uint64_t live[KINDS], most_live[KINDS];
static uint8_t highs_seen[KINDS];
static atomic_bool has_stopped;

void kinds_prepare(void)
{
    for (size_t kind = 0; kind < KINDS; kind++)
        atomic_store_explicit(&kind_states[kind], 0, memory_order_relaxed);
    memset(live, 0, sizeof live);
    memset(most_live, 0, sizeof most_live);
    memset(highs_seen, 0, sizeof highs_seen);
    has_stopped = false;
}

void kinds_promote(uint16_t kind)
{
    if (!has_stopped)
        kind_states[kind] = KIND_ALWAYS_GETS_A_STACK;
}

void kinds_stop_promoting(void)
{
    has_stopped = true;
    for (size_t kind = 0; kind < KINDS; kind++)
        if (kind_states[kind] == KIND_ALWAYS_GETS_A_STACK)
            kind_states[kind] = STACKS_ON_TRIAL;
}

static void add_block(void *unused, uintptr_t address, block_slot *slot, union block_entry entry)
{
    if (!entry.has_site)
        live[entry.index] += (uint64_t)block_entry_size(entry);
}

void kinds_sweep(unsigned highs)
{
    if (has_stopped)
        return;
    block_map_walk(add_block, NULL);
    for (size_t kind = 0; kind < KINDS; kind++) {
        /* A set-up that has been freed must not stand above a later leak. */
        if (2 * live[kind] < most_live[kind] && kind_states[kind] != KIND_ALWAYS_GETS_A_STACK) {
            most_live[kind] = live[kind];
            highs_seen[kind] = 1;
            kind_states[kind] = 0;
        } else if (live[kind] > most_live[kind]) {
            most_live[kind] = live[kind];
            if (++highs_seen[kind] >= highs)
                kind_states[kind] = KIND_ALWAYS_GETS_A_STACK;
        }
    }
    memset(live, 0, sizeof live);
}
