/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_MALLOC_H
#define CLLEAK_PROBE_HEAP_MALLOC_H

#include <stddef.h>

/* Plants blocks, and writes a reason to `reason` unless they are counted. */
void heap_prove(char *reason, size_t size);

/* Makes that one of this thread's next allocations fail, counted from 1, or with 0 none. Returns how many
 * were still to come of the earlier request. */
unsigned heap_fail_allocation(unsigned number);

/* For C++'s operators. `alignment` is 0 for the usual one. */
void *heap_allocate(size_t size, size_t alignment, const void *caller);
void heap_free(void *block);

#endif
