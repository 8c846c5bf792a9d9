/* Joins shards, and the runs of different machines, into one results folder. */
#ifndef CLLEAK_STORE_MERGE_H
#define CLLEAK_STORE_MERGE_H

#include "store/folder.h"

/* `folder` is claimed already. Each input is copied whole, to parts/LABEL. */
bool merge_save(struct arena *arena, struct stored_runs inputs, const char *folder, struct run *merged,
                struct error *error);
/* For a result with a `part`: that part's folder and run, and the result with its paths within them. */
bool merge_open_part(struct arena *arena, const char *folder, struct result *result, struct stored_run *part,
                     struct error *error);

#endif
