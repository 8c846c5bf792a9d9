/* A process that has AddressSanitizer's runtime. That keeps its own malloc, and tells the probe of each
 * block. */
#ifndef CLLEAK_PROBE_HEAP_SANITIZER_H
#define CLLEAK_PROBE_HEAP_SANITIZER_H

#include <stdbool.h>

#include "probe/own_memory.h"

/* This holds from before the first allocation. */
bool sanitizer_is_present(void);
/* Its record of all other memory, which takes terabytes of address space and holds no pointers. */
struct address_range sanitizer_shadow(void);
/* Whether the program may not read there, as in a block that has been freed. */
bool sanitizer_forbids(uintptr_t address);
/* Calls that function if the sanitizer's own leak check ends the process. From a constructor, this is too
 * early for a sanitizer that is linked into the program. */
void sanitizer_report_leak_check_to(void (*report)(void));

#endif
