/* Reads and changes what the dynamic linker has loaded, without asking it. */
#ifndef CLLEAK_PROBE_DYNAMIC_SECTION_H
#define CLLEAK_PROBE_DYNAMIC_SECTION_H

#include <stdbool.h>
#include <stddef.h>

/* What dlsym(RTLD_NEXT, name) gives the probe, for finding dlsym itself. */
void *dynamic_next_function(const char *name);

/* The allocator is the library whose malloc the probe stands in front of. This takes no lock and allocates
 * nothing. */
bool dynamic_is_in_allocator(const void *address);
/* If the allocator has this function, sets `old` to it and has every library call the replacement instead. */
void dynamic_replace_in_allocator(const char *name, void *replacement, void **old);

/* Binds to the probe's functions what the libraries from index `first` up to `end` import under the same
 * names, where `is_wanted` agrees. They must be fully loaded. */
void dynamic_bind_to_probe(size_t first, size_t end, bool (*is_wanted)(const char *name));

#endif
