/* Looks into the growth of a watched process that has no sites: pages, mappings, fds and threads. */
#ifndef CLLEAK_WATCH_OTHER_GROWTH_H
#define CLLEAK_WATCH_OTHER_GROWTH_H

#include "trace/resource_trace.h"
#include "watch/process_samples.h"

/* Starts zeroed. All cycles are those of one recording. */
struct other_growth {
    struct evidence suspected; /* with all growth that may yet prove a leak */
    uint64_t first_cycle;      /* since which the allocator's free bytes are read; 0 if they are not */
    struct resource_trace resources;
};

/* Takes the latest judgement, and counts the process's resources if it is still running. */
void other_growth_consider(struct other_growth *other, struct process_samples *samples,
                           const struct measurements *measured, const struct assessment metrics[METRIC_COUNT],
                           struct evidence evidence);
/* For a pause between two cycles. */
void other_growth_note_pause(struct other_growth *other, const struct process_samples *samples);
void other_growth_add_findings(struct arena *arena, struct other_growth *other, struct findings *findings);
void other_growth_reset(struct other_growth *other);

#endif
