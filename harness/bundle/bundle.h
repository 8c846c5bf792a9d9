/* All that a vendor needs about one result, in one archive. */
#ifndef CLLEAK_BUNDLE_BUNDLE_H
#define CLLEAK_BUNDLE_BUNDLE_H

#include "bundle/parts.h"

struct bundle {
    const char *folder;
    const struct run *run;
    const struct run *baseline; /* may be NULL */
    const struct result *result;
    bool trust;

    /* Set by bundle_save. */
    struct string_list files;
    struct repro_check check;
};

/* Fit for a file: "clleak-svm-enqueue-free-pocl-0". */
const char *bundle_name(struct arena *arena, const struct result *result);
bool bundle_save(const struct workspace *workspace, struct bundle *bundle, const char *path,
                 struct error *error);

#endif
