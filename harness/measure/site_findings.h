/* From sites that grow to findings. */
#ifndef CLLEAK_MEASURE_SITE_FINDINGS_H
#define CLLEAK_MEASURE_SITE_FINDINGS_H

#include "measure/job.h"
#include "measure/site_history.h"

void site_findings_add(struct arena *arena, const struct wire_trace *trace, struct site_growths growths,
                       const struct job *job, const struct device *device, struct findings *findings);

#endif
