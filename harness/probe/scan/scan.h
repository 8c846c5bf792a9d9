/* Finds out whether anything still points to the blocks and handles that a site has left. docs/method.md
 * explains the method. */
#ifndef CLLEAK_PROBE_SCAN_SCAN_H
#define CLLEAK_PROBE_SCAN_SCAN_H

#include "probe/sites.h"

enum scan_outcome {
    SCAN_IS_DONE,
    SCAN_CANNOT_READ,
    SCAN_MUST_WAIT /* for a moment, and then be tried again */
};

/* Writes what it finds to each site that is worth a scan. For one thread at a time, on a side stack, that has
 * put its registers on its own stack. `stack_pointer` is as for memory_read_pointers. */
enum scan_outcome scan_for_pointers(enum scan_scope scope, uintptr_t stack_pointer);

#endif
