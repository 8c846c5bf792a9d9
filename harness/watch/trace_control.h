/* Switches a watched process's stacks on while it grows, and off again once the growth is accounted for. */
#ifndef CLLEAK_WATCH_TRACE_CONTROL_H
#define CLLEAK_WATCH_TRACE_CONTROL_H

#include "trace/trace_session.h"
#include "watch/process_samples.h"

/* Starts zeroed. All cycles are those of one recording. */
struct trace_control {
    struct trace_session *clues; /* NULL while the stacks are off */
    uint64_t first_cycle;
    bool is_wanted;

    /* The growth that is suspected, as if it were proven. */
    struct assessment suspects[METRIC_COUNT];
    struct evidence evidence;

    /* Of the last time that the stacks were on. */
    struct findings findings;
    bool findings_explain; /* all of the growth */
    struct arena arena;
    uint64_t traced_cycles, last_cycle;
    double rates[METRIC_COUNT]; /* that the findings are about */
};

/* Takes the latest judgement, whose findings must last until the next. */
void sleuth_consider(struct trace_control *sleuth, const struct evidence *evidence, uint64_t cycles);
/* For a moment between two cycles. Returns the cycle at which it must be called next. */
uint64_t sleuth_step(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles);
/* Switches the stacks off, and takes what they have shown so far. */
void sleuth_stop(struct trace_control *sleuth, struct process_samples *samples, uint64_t cycles);
/* Drops its findings too. */
void sleuth_reset(struct trace_control *sleuth, struct process_samples *samples);

#endif
