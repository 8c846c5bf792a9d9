/* Reads and changes what the dynamic linker has loaded, without asking it. */
#ifndef CLLEAK_PROBE_DYNAMIC_SECTION_H
#define CLLEAK_PROBE_DYNAMIC_SECTION_H

#include <stdbool.h>
#include <stddef.h>

/* What dlsym(RTLD_NEXT, name) gives the probe, for finding dlsym itself. */
void *dynamic_next_function(const char *name);

/* The same among the libraries that stay for good: those that the process started with, and C++'s own. */
void *dynamic_next_lasting_function(const char *name);

/* Whether two addresses of code are in one library. */
bool dynamic_library_has(const void *function, const void *address);

/* Binds to the probe's functions what the libraries from index `first` up to `end` import under the same
 * names, where `is_wanted` agrees. They must be fully loaded. */
void dynamic_bind_to_probe(size_t first, size_t end, bool (*is_wanted)(const char *name));

#endif
