#include "probe/heap/tallies.h"

#include <pthread.h>

#include "probe/context.h"

static struct wire_heap private_heap;
_Atomic(struct wire_heap *) tallies_heap = &private_heap;
PROBE_THREAD_LOCAL uint32_t tallies_own;
void (*tallies_at_end_of_thread)(void);

static atomic_bool is_taken[WIRE_TALLIES], is_drivers[WIRE_TALLIES];
static pthread_once_t key_creation = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end;
static bool has_key;

/* The counts stay, and the next thread adds to them. What this one still frees goes to the shared tally. */
static void give_back(void *slot)
{
    tallies_own = 1;
    *(atomic_bool *)slot = false;
    if (tallies_at_end_of_thread)
        tallies_at_end_of_thread();
}

static void create_key(void)
{
    has_key = pthread_key_create(&thread_end, give_back) == 0;
}

static void note_use(struct wire_heap *heap, uint32_t index)
{
    uint32_t last = heap->last_tally;
    while (last < index && !atomic_compare_exchange_weak(&heap->last_tally, &last, index))
        continue;
}

void tallies_claim(void)
{
    /* First, because setting a key may allocate. */
    tallies_own = 1;
    tallies_heap->threads_seen++;
    pthread_once(&key_creation, create_key);
    for (uint32_t index = 1; has_key && index < WIRE_TALLIES; index++) {
        if (is_taken[index] || atomic_exchange(&is_taken[index], true))
            continue;
        is_drivers[index] = is_driver_thread;
        note_use(&private_heap, index);
        note_use(tallies_heap, index);
        pthread_setspecific(thread_end, &is_taken[index]);
        tallies_own = index + 1;
        return;
    }
}

struct wire_level tallies_read(void)
{
    return wire_heap_total(tallies_heap);
}

int64_t tallies_allocations(void)
{
    int64_t count = 0;
    for (uint32_t index = 0; index < WIRE_TALLIES; index++)
        count += tallies_heap->tallies[index].blocks_allocated;
    return count;
}

uint32_t tallies_other_program_threads(void)
{
    uint32_t count = 0;
    for (uint32_t index = 1; index < WIRE_TALLIES; index++)
        count += is_taken[index] && !is_drivers[index] && index + 1 != tallies_own;
    return count;
}

static void carry_over(struct wire_heap *heap, struct wire_level total)
{
    heap->tallies->bytes_allocated += total.bytes;
    heap->tallies->blocks_allocated += total.count;
}

void tallies_share(struct wire_heap *shared)
{
    note_use(shared, private_heap.last_tally);
    tallies_heap = shared;
    note_use(shared, private_heap.last_tally);
    carry_over(shared, wire_heap_total(&private_heap));
}

void tallies_unshare(void)
{
    struct wire_level now = tallies_read();
    struct wire_level before = wire_heap_total(&private_heap);
    carry_over(&private_heap, (struct wire_level){now.bytes - before.bytes, now.count - before.count});
    tallies_heap = &private_heap;
}
