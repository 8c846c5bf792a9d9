/* Who takes a driver's bug reports, and what their form asks for. */
#ifndef CLLEAK_STORE_VENDOR_H
#define CLLEAK_STORE_VENDOR_H

#include "store/result.h"

/* A tool's output, saved when a run has something to report. */
struct system_detail {
    const char *label;
    const char *file;
    const char *command; /* split at blanks; LIBRARY and PCI_ADDRESS stand for the device's */
};

struct vendor {
    const char *platform_mark; /* part of the platform's name */
    const char *name;
    const char *where;
    const char *also;         /* what the reporter must add; may be NULL */
    const char *detail_files; /* separated by blanks */
};

const struct vendor *vendor_of(const struct device *device);
/* NULL past the last that the vendor asks for. */
const struct system_detail *vendor_detail(const struct vendor *vendor, size_t index);
/* Where the detail lies in the results folder. */
const char *vendor_detail_path(struct arena *arena, const struct device *device,
                               const struct system_detail *detail);

#endif
