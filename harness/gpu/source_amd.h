/* What AMD's files in sysfs say of a card, beside the sources of memory_source.h. */
#ifndef CLLEAK_GPU_SOURCE_AMD_H
#define CLLEAK_GPU_SOURCE_AMD_H

#include "gpu/memory_source.h"

/* ROCm gives a PCI address without its domain. Returns that of the one AMD card that fits, or NULL. */
const char *amd_complete_address(struct arena *arena, const char *address);
/* A source's `read_free`, for any that may be reading an AMD card. */
int64_t amd_read_free(struct memory_reader *reader);

#endif
