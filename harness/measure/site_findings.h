/* From sites that grow to findings. */
#ifndef CLLEAK_MEASURE_SITE_FINDINGS_H
#define CLLEAK_MEASURE_SITE_FINDINGS_H

#include "measure/site_history.h"
#include "store/result.h"

void site_findings_add(struct arena *arena, const struct wire_trace *trace, struct site_growths growths,
                       const char *case_module, const struct device *device, struct findings *findings);

#endif
