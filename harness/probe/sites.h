/* Stacks, and how much is alive of what was made at each. All of it is off until sites_start. */
#ifndef CLLEAK_PROBE_SITES_H
#define CLLEAK_PROBE_SITES_H

#include <stdbool.h>

#include "probe/context.h"
#include "wire/trace.h"

struct script_frame {
    const void *frame;
    uintptr_t position; /* which tells its line from all others */
};

/* An interpreter in the process. Neither function may allocate or take a lock. */
extern struct script_reader {
    /* Mixes the positions into `hash`. `frames` is NULL, or has room for TRACE_MOST_SCRIPT_FRAMES. */
    uint32_t (*list_frames)(struct script_frame *frames, uint64_t *hash);
    void (*describe)(const void *frame, struct wire_place *place);
} sites_script;

void sites_start(struct wire_trace *trace);
/* In the child of a fork, which shares the trace with its parent and may have inherited the lock held. */
void sites_forget(void);
/* NULL while sites are off. */
struct wire_trace *sites_trace(void);
/* Something that should have had a site has none. */
void sites_note_overflow(void);
/* The site of the calling thread's stack; 0 if sites are off or there are too many. */
uint32_t site_here(enum site_kind kind, enum object_type object_type, uint32_t origin);
void site_add(uint32_t site, int64_t bytes, int64_t count);
void sites_reset_floors(void);

struct site_use {
    uint32_t site, visit, peaks;
};

enum stack_reason {
    STACK_ON_TRIAL, /* which gets no new site once they become scarce */
    STACK_OF_A_RISING_KIND,
    STACK_FOR_A_TEST
};

/* Counts a heap block at the site of the calling thread's stack, which `caller` makes quicker to recognise.
 */
struct site_use site_of_block(const void *caller, int64_t size, enum stack_reason reason);
void site_remove_block(uint32_t site, int64_t size, bool was_lost);

/* These three are for a caller that holds the ledger's lock. The first gives NULL for site 0. */
struct wire_site *site_of_references(uint32_t site);
/* Comes after `amount` was added to what is alive there. */
void site_note_rise(struct wire_site *site, int64_t amount);
/* Frees the sites of tests where nothing is alive. Another thread may be about to count at one of the test
 * that has just ended, so those wait for the next time. */
void sites_recycle(uint32_t ended_test);

enum scan_reason {
    SCAN_FOR_REFERENCES,
    SCAN_FOR_PROGRAMS_HEAP,
    SCAN_FOR_DRIVERS_HEAP,
    SCAN_TO_CONFIRM,
    SCAN_REASON_COUNT
};

/* The reasons, as bits, for which a scan would tell something new. */
extern _Atomic unsigned sites_due_for_scan;

enum scan_scope {
    SCAN_RISING_SITES, /* which sets their `scanned`, where the others set `left` */
    SCAN_ENDED_TESTS,
    SCAN_WHOLE_PROGRAM,
    SCAN_SCREENED_SITES /* all on the heap, after too few cycles for a proof */
};

bool site_is_worth_a_scan(const struct wire_site *site, enum scan_scope scope);

#endif
