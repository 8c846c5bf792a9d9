/* Where a runaway case is stopped, before it harms the machine. */
#ifndef CLLEAK_SAMPLE_CEILINGS_H
#define CLLEAK_SAMPLE_CEILINGS_H

#include "judge/metric.h"
#include "launch/workspace.h"

/* For each metric, the level at which a run ends; 0 for none. */
void ceilings_of_metrics(const struct workspace *workspace, int64_t ceilings[METRIC_COUNT]);
/* For a card whose figure was `after_setup`, and that then had `free_bytes` left, or -1 if that is unknown.
 */
int64_t ceiling_of_device_memory(const struct workspace *workspace, int64_t after_setup, int64_t free_bytes);

#endif
