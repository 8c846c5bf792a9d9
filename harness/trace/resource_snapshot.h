/* A process's mappings, fds and threads by name, and which of them grow between two counts. */
#ifndef CLLEAK_TRACE_RESOURCE_SNAPSHOT_H
#define CLLEAK_TRACE_RESOURCE_SNAPSHOT_H

#include <stdint.h>
#include <sys/types.h>

#include "judge/finding.h"

struct resource {
    enum finding_kind kind;
    const char *name;
    int64_t count, mapped, resident;
};

/* Sorted, with each kind and name once. */
struct resource_snapshot {
    struct resource *items;
    size_t count;
    uint64_t cycle;
};

/* `probe_bytes` of anonymous memory are the instrument's. */
struct resource_snapshot resource_snapshot_take(struct arena *arena, pid_t pid, uint64_t cycle,
                                                int64_t probe_bytes);
/* What was added. Names that are new are grouped by their pattern: "socket:[*]". */
struct resource_snapshot resource_snapshot_changes(struct arena *arena, struct resource_snapshot earlier,
                                                   struct resource_snapshot later);

#endif
