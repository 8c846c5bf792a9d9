/* What every child process of one command shares: clleak's own files, scratch space and the environment. */
#ifndef CLLEAK_LAUNCH_WORKSPACE_H
#define CLLEAK_LAUNCH_WORKSPACE_H

#include <stdint.h>

#include "support/arena.h"

struct workspace {
    struct arena *arena;
    const char *library_folder; /* the worker and the case modules */
    const char *data_folder;    /* sources of cases and kernels */
    const char *include_folder;
    const char *scratch_folder;
    const char
        *loader_folder; /* of the OpenCL loader that ci/pack adds, if the machine has none; otherwise NULL */

    struct string_list user_environment; /* NAME=VALUE, from --env */
    double timeout;
    int64_t memory_limit; /* 0 chooses one from the memory that is available */
};

/* Takes a workspace with its arena and the last three fields set. */
bool workspace_open(struct workspace *workspace, struct error *error);
/* For each of so many workers that run at once. */
int64_t workspace_default_memory_limit(uint64_t workers);
void workspace_close(struct workspace *workspace);

#endif
