/* repro.c: the header, the kernels, the case and a main, in one file that needs nothing of clleak. */
#ifndef CLLEAK_BUNDLE_REPRODUCER_H
#define CLLEAK_BUNDLE_REPRODUCER_H

#include "launch/workspace.h"
#include "store/result.h"

struct reproducer {
    const char *text;       /* NULL if the results hold no source */
    bool is_installed_case; /* all of it is the same as this clleak's own files */
};

bool reproducer_make(const struct workspace *workspace, const char *folder, const struct run *run,
                     const struct result *result, struct reproducer *reproducer, struct error *error);

#endif
