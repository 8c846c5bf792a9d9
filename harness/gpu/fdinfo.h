/* One file of /proc/PID/fdinfo, as the kernel's drm-usage-stats describes it. */
#ifndef CLLEAK_GPU_FDINFO_H
#define CLLEAK_GPU_FDINFO_H

#include <stdbool.h>
#include <stdint.h>

struct drm_client {
    char pci_address[32]; /* empty for a device that is not on PCI */
    int64_t id;           /* -1 if it gives none */
    int64_t bytes;        /* in all regions */
};

/* False unless the text gives a figure for memory. */
bool fdinfo_parse(const char *text, struct drm_client *client);

#endif
