/* REPORT.md: the text that a user pastes into the vendor's tracker. */
#ifndef CLLEAK_BUNDLE_VENDOR_REPORT_H
#define CLLEAK_BUNDLE_VENDOR_REPORT_H

#include "bundle/repro_check.h"

struct vendor_report {
    const char *folder;         /* the bundle's own, with its system details in place */
    const struct run *run;      /* the result comes first, then the same case elsewhere */
    const struct run *baseline; /* may be NULL */
    struct repro_check check;
    bool has_reproducer, has_plot;
};

bool vendor_report_save(struct arena *arena, const struct vendor_report *report, const char *path,
                        struct error *error);

#endif
