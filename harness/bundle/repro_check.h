/* Compiles a reproducer and runs it on the driver of the result, if that is here and safe. */
#ifndef CLLEAK_BUNDLE_REPRO_CHECK_H
#define CLLEAK_BUNDLE_REPRO_CHECK_H

#include "bundle/reproducer.h"

struct repro_check {
    const char *not_run; /* why not; NULL if it ran */
    int runs, reproduced;
    const char *output; /* of the first run, or of the compiler */
};

struct repro_check repro_check_run(const struct workspace *workspace, const struct run *run,
                                   const struct result *result, struct reproducer reproducer, bool trust);
const char *phrase_repro_check(struct arena *arena, struct repro_check check);

#endif
