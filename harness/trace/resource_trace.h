/* What grows in a process apart from its heap and its references, gathered while it runs. */
#ifndef CLLEAK_TRACE_RESOURCE_TRACE_H
#define CLLEAK_TRACE_RESOURCE_TRACE_H

#include "judge/cause.h"
#include "trace/resource_snapshot.h"

/* Starts zeroed. */
struct resource_trace {
    struct resource_snapshot earlier, later;
    struct arena earlier_arena, later_arena;
    struct point first_of_driver, last_of_driver; /* the bytes that it had mapped at those snapshots */
    struct series allocator_free;
};

/* Takes a snapshot if the growth in `evidence` calls for one. */
void resource_trace_count(struct resource_trace *trace, const struct evidence *evidence, pid_t pid,
                          uint64_t cycle, int64_t probe_bytes, int64_t mapped_by_driver);
/* Comes after the findings on the heap, which may show who owns a mapping. `trimmed_bytes` is -1 if unknown.
 */
void resource_trace_add_findings(struct arena *arena, const struct resource_trace *trace,
                                 const struct evidence *evidence, int64_t trimmed_bytes,
                                 struct findings *findings);
/* The metric that counts findings of mappings, fds or threads. */
enum metric resource_metric(enum finding_kind kind);
void resource_trace_reset(struct resource_trace *trace);

#endif
