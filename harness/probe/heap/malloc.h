/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_MALLOC_H
#define CLLEAK_PROBE_HEAP_MALLOC_H

#include <stdbool.h>
#include <stddef.h>

#include "probe/system.h"

/* Plants blocks, and writes a reason to `reason` unless they are counted. */
void heap_prove(char *reason, size_t size);

/* For C++'s operators. If `heap_caller` is set, the next allocation takes it for its own caller. */
extern PROBE_THREAD_LOCAL const void *heap_caller;
/* `alignment` is 0 for the usual one. */
void *heap_allocate(size_t size, size_t alignment);
void heap_free(void *block);
/* Takes no lock and allocates nothing, so the allocator itself may be the caller. */
bool heap_is_allocators_code(const void *address);

#endif
