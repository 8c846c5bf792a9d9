/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_H
#define CLLEAK_PROBE_HEAP_H

#include <stddef.h>

/* Plants blocks, and writes a reason to `blind_spot` unless they are counted. */
void heap_prove(char *blind_spot, size_t size);

#endif
