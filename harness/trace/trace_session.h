/* What a case shows when it is repeated with stacks, gathered batch by batch until it accounts for the
 * growth. */
#ifndef CLLEAK_TRACE_TRACE_SESSION_H
#define CLLEAK_TRACE_TRACE_SESSION_H

#include "launch/job.h"
#include "trace/resource_trace.h"
#include "trace/site_history.h"

/* Starts zeroed, but for the first three and the history's `batch_length`. Free its arena when done. */
struct trace_session {
    const struct evidence *evidence; /* the growth to account for, with findings that have no stacks */
    struct wire_trace *trace;
    uint64_t last_cycle; /* after which no further stage begins */
    struct arena arena;
    struct site_history history;
    struct site_growths growths;
    struct resource_trace resources;
    struct series context_references, queue_references;
};

bool trace_session_needs_heap_stacks(const struct trace_session *session);
/* The cycle at which the process should pause next. */
uint64_t trace_session_batch_end(const struct trace_session *session);
/* Takes the batches that have ended by `cycle`. They come in stages, each twice as long as the last. Returns
 * true at the end of a stage that explains the growth, or is the last. */
bool trace_session_advance(struct trace_session *session, pid_t pid, uint64_t cycle, int64_t probe_bytes);
/* Finds the sites that grow, and says whether they add up to the growth. */
bool trace_session_explains_growth(struct trace_session *session);
/* Comes after that. */
struct findings trace_session_findings(struct arena *arena, struct trace_session *session,
                                       const char *case_module, const struct device *device);

/* Sets the evidence's `findings`, or else its `failure`. Returns how many cycles it ran. */
uint64_t traced_rerun(const struct workspace *workspace, const struct job *job, const struct result *result,
                      uint64_t most_cycles, struct progress_listener listener, struct evidence *evidence);

#endif
