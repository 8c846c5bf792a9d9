/* What a process shows while stacks are on, gathered batch by batch until it accounts for the growth. */
#ifndef CLLEAK_TRACE_TRACE_SESSION_H
#define CLLEAK_TRACE_TRACE_SESSION_H

#include "store/result.h"
#include "trace/resource_snapshot.h"
#include "trace/site_history.h"

/* Starts zeroed, but for the first two and the history's `batch_length`. Free its arena when done. */
struct trace_session {
    const struct evidence *evidence; /* the growth to account for, with findings that have no stacks */
    struct wire_trace *trace;
    struct arena arena;
    struct site_history history;
    struct site_growths growths;
    struct resource_snapshot earlier, later;
    struct series allocator_free, context_references, queue_references;
};

bool clues_need_heap_stacks(const struct trace_session *clues);
/* `cycles` count from when the stacks went on. */
void clues_add_batch(struct trace_session *clues, pid_t pid, uint64_t cycles, int64_t probe_bytes);
/* The two that follow use what this has found. */
void clues_find_growing_sites(struct trace_session *clues);
bool clues_explain_growth(struct trace_session *clues);
/* `case_module` is NULL for a watched program. */
struct findings clues_collect(struct arena *arena, struct trace_session *clues, const char *case_module,
                              const struct device *device);

#endif
