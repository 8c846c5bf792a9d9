/* What a thread is in the middle of, and how far the program has got. */
#ifndef CLLEAK_PROBE_CONTEXT_H
#define CLLEAK_PROBE_CONTEXT_H

#include <stdbool.h>

#include "probe/system.h"

/* The OpenCL function that this thread is in, or NULL. */
extern PROBE_THREAD_LOCAL const char *current_call;
/* The driver that the call is for, as a site has it. */
extern PROBE_THREAD_LOCAL uint32_t current_driver;
/* Set while this thread does the probe's own work, whose allocations and calls are not the program's. */
extern PROBE_THREAD_LOCAL bool inside_probe;
extern PROBE_THREAD_LOCAL bool is_driver_thread;

/* Copies of the ledger's clocks, for reading without its lock. `activity` counts commands, waits and
 * releases.
 */
extern _Atomic uint64_t program_work, program_activity;

/* Under --per-test: the number of the test that is running, or 0; and whether this thread has begun one. */
extern _Atomic uint32_t current_test;
extern PROBE_THREAD_LOCAL bool is_test_thread;

/* As far as the probe can tell without a stack. */
enum owner {
    OWNER_NONE,
    OWNER_PROGRAM,
    OWNER_DRIVER_THREAD, /* which may also run a callback that the probe does not see, or serve a pool */
    OWNER_CALL
};

static inline enum owner current_owner(void)
{
    if (current_call)
        return OWNER_CALL;
    return is_driver_thread ? OWNER_DRIVER_THREAD : OWNER_PROGRAM;
}

#endif
