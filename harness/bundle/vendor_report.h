/* REPORT.md: the text that a user pastes into the vendor's tracker. */
#ifndef CLLEAK_BUNDLE_VENDOR_REPORT_H
#define CLLEAK_BUNDLE_VENDOR_REPORT_H

#include "bundle/repro_check.h"

struct letter {
    const char *folder;         /* the bundle's own, with its system details in place */
    const struct run *run;      /* the result comes first, then the same case elsewhere */
    const struct run *baseline; /* may be NULL */
    struct rehearsal rehearsal;
    bool has_reproducer, has_plot;
};

bool letter_save(struct arena *arena, const struct letter *letter, const char *path, struct error *error);

#endif
