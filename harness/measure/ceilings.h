/* Where a runaway case is stopped, before it harms the machine. */
#ifndef CLLEAK_MEASURE_CEILINGS_H
#define CLLEAK_MEASURE_CEILINGS_H

#include "judge/metric.h"
#include "measure/rig.h"
#include "wire/records.h"

/* For each metric, the level at which a run ends; 0 for none. */
void ceilings_of_metrics(const struct rig *rig, int64_t ceilings[METRIC_COUNT]);
/* For a card of `size` bytes, or 0 if that is unknown, whose figure was `after_setup`. */
int64_t ceiling_of_device_memory(const struct rig *rig, int64_t after_setup, int64_t size);
/* What a case may hold of the OpenCL runtime. */
struct wire_holdings ceilings_of_holdings(bool leaks_on_purpose);

#endif
