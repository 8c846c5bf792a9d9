/* Finds out whether anything still points to the blocks and handles that a site has left. docs/method.md
 * explains the method. */
#ifndef CLLEAK_PROBE_SCAN_SCAN_H
#define CLLEAK_PROBE_SCAN_SCAN_H

#include <stdbool.h>
#include <stdint.h>

/* Sets `scanned` in each site that is worth a scan, unless the memory cannot be read. For one thread at a
 * time, on a side stack, that has put its registers on its own stack. `stack_pointer` is as for
 * memory_read_pointers. Returns false if it should be tried again in a moment. */
bool scan_for_pointers(uintptr_t stack_pointer);

#endif
