/* Whether to take stacks: switches a watched process's on while it grows, and off again once the growth is
 * accounted for. */
#ifndef CLLEAK_WATCH_TRACE_CONTROL_H
#define CLLEAK_WATCH_TRACE_CONTROL_H

#include "trace/trace_session.h"
#include "watch/process_samples.h"

/* Starts zeroed. All cycles are those of one recording. */
struct trace_control {
    struct trace_session *session; /* NULL while the stacks are off */
    bool is_wanted;
    struct evidence suspected; /* with all growth that may yet prove a leak */

    /* Of the last time that the stacks were on. */
    struct findings findings;
    bool findings_explain; /* all of the growth */
    struct arena arena;
    uint64_t traced_cycles, last_cycle;
    struct growth traced_growth[METRIC_COUNT]; /* that the findings are about */
};

/* Takes the latest judgement, whose findings must last until the next. */
void trace_control_consider(struct trace_control *control, const struct measurements *measured,
                            const struct program_terms *terms, const struct assessment metrics[METRIC_COUNT],
                            struct evidence evidence);
bool trace_control_suspects(const struct trace_control *control, enum metric metric);
/* For a moment between two cycles. Returns the cycle at which it must be called next. */
uint64_t trace_control_step(struct trace_control *control, struct process_samples *samples, uint64_t cycles);
/* Switches the stacks off, and takes what they have shown so far. */
void trace_control_stop(struct trace_control *control, struct process_samples *samples, uint64_t cycles);
/* Drops its findings too. */
void trace_control_reset(struct trace_control *control, struct process_samples *samples);

#endif
