/* Memory for the probe's own tables, off the counted heap. Thread-safe. */
#ifndef CLLEAK_PROBE_OWN_MEMORY_H
#define CLLEAK_PROBE_OWN_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed; NULL when memory has run out. Leaves errno alone. */
void *own_memory_take(size_t size);
/* Takes NULL too. */
void own_memory_give_back(void *memory);

/* Every byte is both mapped and resident, so it can be taken off both. */
int64_t own_memory_bytes(void);
/* Keeps that figure where another process can read it, or with NULL no longer. */
void own_memory_count_in(_Atomic int64_t *count);

struct address_range {
    uintptr_t start, end;
};

/* The lowest piece that ends after `address`, or else an empty range at the top of the address space. */
struct address_range own_memory_from(uintptr_t address);

#endif
