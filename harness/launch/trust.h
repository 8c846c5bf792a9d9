/* Decides whether the driver and the code that a results folder names may be run again here. */
#ifndef CLLEAK_LAUNCH_TRUST_H
#define CLLEAK_LAUNCH_TRUST_H

#include "launch/devices.h"

/* What would be run. */
struct stored_code {
    const char *text;
    enum {
        CODE_INSTALLED, /* the same as this clleak's own files */
        CODE_GENERATED, /* a recording, or a case that explore wrote */
        CODE_OTHER,
    } kind;
};

struct rerun {
    const char *refusal; /* why not; if it is NULL, the rest is set */
    struct workspace workspace;
    struct listed_device *device;
};

/* Loads no driver that it refuses. `trust` is the user's --trust. */
struct rerun trust_prepare_rerun(const struct workspace *workspace, const struct run *run,
                                 const struct result *result, struct stored_code code, bool trust);

#endif
