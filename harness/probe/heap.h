/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_H
#define CLLEAK_PROBE_HEAP_H

#include <stddef.h>
#include <stdint.h>

struct heap_total {
    int64_t bytes;
    int64_t blocks;
};

/* While other threads allocate, this may be too high but is never too low: the judge relies on floors. */
struct heap_total heap_read(void);
/* Plants blocks, and writes a reason to `blind_spot` unless they are counted. */
void heap_prove(char *blind_spot, size_t size);

#endif
