/* What the sources of device memory share: a process to run in, and what DRM and AMD say of a card. */
#ifndef CLLEAK_GPU_SOURCES_H
#define CLLEAK_GPU_SOURCES_H

#include <stdint.h>

#include "gpu/memory_source.h"

/* The functions of a source that passes each call on to `inner`, and gives it a deadline. */
bool source_process_open(struct memory_reader *reader, const struct memory_source *inner);
int64_t source_process_read(struct memory_reader *reader, pid_t pid);
int64_t source_process_read_free(struct memory_reader *reader);
void source_process_close(struct memory_reader *reader);

struct drm_client {
    char pci_address[32]; /* empty for a device that is not on PCI */
    int64_t id;           /* -1 if it gives none */
    int64_t bytes;        /* in all regions */
};

/* False unless the text gives a figure for memory. */
bool fdinfo_parse(const char *text, struct drm_client *client);

/* ROCm gives a PCI address without its domain. Returns that of the one AMD card that fits, or NULL. */
const char *amd_complete_address(struct arena *arena, const char *address);
/* A source's `read_free`, for any that may be reading an AMD card. */
int64_t amd_read_free(struct memory_reader *reader);

#endif
