/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_H
#define CLLEAK_PROBE_HEAP_H

#include <stddef.h>

/* Plants blocks, and writes a reason to `reason` unless they are counted. */
void heap_prove(char *reason, size_t size);

#endif
