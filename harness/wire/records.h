/* What the probe measures, in records of fixed size. */
#ifndef CLLEAK_WIRE_RECORDS_H
#define CLLEAK_WIRE_RECORDS_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#include "wire/types.h"

struct wire_sample {
    int64_t rss;
    int64_t heap;
    int64_t heap_blocks;
    int64_t objects;
    int64_t unawaited_commands;
    int64_t nanoseconds;
};

enum {
    WIRE_TALLIES = 256,
    WIRE_CACHE_LINE = 64
};

struct wire_tally {
    alignas(WIRE_CACHE_LINE) _Atomic int64_t bytes_allocated;
    _Atomic int64_t blocks_allocated;
    _Atomic int64_t bytes_freed;
    _Atomic int64_t blocks_freed;
};

/* Each thread counts in a tally of its own. The first is shared by those that have none. */
struct wire_heap {
    _Atomic uint32_t last_tally;  /* that was ever used */
    _Atomic int64_t threads_seen; /* all that have ever used the heap */
    struct wire_tally tallies[WIRE_TALLIES];
};

struct wire_level {
    int64_t bytes, count;
};

/* While other threads allocate, this may be too high but is never too low: the judge relies on floors. */
static inline struct wire_level wire_heap_total(const struct wire_heap *heap)
{
    /* Frees first: a block whose free is seen then has its allocation seen too. */
    struct wire_level total = {0, 0};
    for (uint32_t i = 0; i <= heap->last_tally && i < WIRE_TALLIES; i++) {
        total.bytes -= heap->tallies[i].bytes_freed;
        total.count -= heap->tallies[i].blocks_freed;
    }
    for (uint32_t i = 0; i <= heap->last_tally && i < WIRE_TALLIES; i++) {
        total.bytes += heap->tallies[i].bytes_allocated;
        total.count += heap->tallies[i].blocks_allocated;
    }
    return total;
}

enum {
    WIRE_OWN_MAPPINGS = 64
};

/* The latest large pieces of private memory that a program has taken with mmap, as an allocator of its own
 * does. */
struct wire_own_mappings {
    _Atomic uint64_t count;
    struct {
        uint64_t start, end;
    } latest[WIRE_OWN_MAPPINGS];
};

enum {
    WIRE_MOST_FUNCTIONS = 256,
    WIRE_CALL_SIZE = 48
};

struct wire_commands {
    int64_t unawaited; /* the program has waited neither for them nor for any later one */
    int64_t unproven;  /* also those that it may have waited for, in a way that proves nothing */
};

/* What the program holds of the OpenCL runtime. */
struct wire_holdings {
    int64_t references[OBJECT_TYPE_COUNT];
    int64_t ever_taken[OBJECT_TYPE_COUNT];
    /* All ever created: a driver may keep a released buffer for as long as an event names it. */
    int64_t buffer_bytes;
    int64_t programs_made;
    struct wire_commands commands;
    /* The program's own clock, which stands still while it idles or cleans up: one for each reference that it
     * takes and each command. */
    uint64_t work;
    int64_t callbacks_waiting; /* of events, that have not run yet */
    int64_t user_events_unset;
    int64_t threads_seen;            /* as in wire_heap, from which it is copied for a checkpoint */
    uint32_t cancellations;          /* user events that were set to an error, or are being set */
    char unfollowed[WIRE_CALL_SIZE]; /* a function that it has looked up, and whose objects are not seen */
};

static inline int64_t wire_references(const struct wire_holdings *holdings)
{
    int64_t total = 0;
    for (int type = 0; type < OBJECT_TYPE_COUNT; type++)
        total += holdings->references[type];
    return total;
}

/* What the probes proved about themselves. A reason is empty if that probe can see. */
struct wire_probe_status {
    char rss_reason[256];
    char heap_reason[256];
    char objects_reason[256];
    int64_t rss_step;
    uint32_t ledger_is_a_layer;
    uint32_t has_sanitizer; /* AddressSanitizer */
};

#endif
