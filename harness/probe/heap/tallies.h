/* The counts of the heap. A thread has a tally to itself, and so needs no locked instruction to count. */
#ifndef CLLEAK_PROBE_TALLIES_H
#define CLLEAK_PROBE_TALLIES_H

#include <stdbool.h>

#include "probe/system.h"
#include "wire/records.h"

/* For the functions below, which are on the path of every allocation. */
extern _Atomic(struct wire_heap *) tallies_heap;
extern PROBE_THREAD_LOCAL uint32_t tallies_own; /* one more than the thread's index; 0 before it has one */
void tallies_claim(void);

static inline struct wire_tally *tally_of_this_thread(void)
{
    if (!tallies_own)
        tallies_claim();
    return &atomic_load_explicit(&tallies_heap, memory_order_acquire)->tallies[tallies_own - 1];
}

static inline void tally_add(_Atomic int64_t *bytes, _Atomic int64_t *blocks, size_t size)
{
    if (tallies_own == 1) {
        *bytes += (int64_t)size;
        *blocks += 1;
        return;
    }
    atomic_store_explicit(bytes, atomic_load_explicit(bytes, memory_order_relaxed) + (int64_t)size,
                          memory_order_release);
    atomic_store_explicit(blocks, atomic_load_explicit(blocks, memory_order_relaxed) + 1,
                          memory_order_release);
}

static inline void tally_allocated(size_t size)
{
    struct wire_tally *tally = tally_of_this_thread();
    tally_add(&tally->bytes_allocated, &tally->blocks_allocated, size);
}

static inline void tally_freed(size_t size)
{
    struct wire_tally *tally = tally_of_this_thread();
    tally_add(&tally->bytes_freed, &tally->blocks_freed, size);
}

/* If set, each thread that has used the heap calls this as it ends. */
extern void (*tallies_at_end_of_thread)(void);

struct wire_level tallies_read(void);
/* All that there ever were. */
int64_t tallies_allocations(void);
/* The program's threads that are running and have used the heap, without the calling one. */
uint32_t tallies_other_program_threads(void);
/* Counts on in `shared`, which is zeroed. What other threads count in that moment is lost, which moves the
 * level once. */
void tallies_share(struct wire_heap *shared);
/* In the child of a fork, which must not count in its parent's memory. */
void tallies_unshare(void);

#endif
