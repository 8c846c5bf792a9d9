/* From sites that grow to findings. */
#ifndef CLLEAK_TRACE_SITE_FINDINGS_H
#define CLLEAK_TRACE_SITE_FINDINGS_H

#include "store/result.h"
#include "trace/site_history.h"

void site_findings_add(struct arena *arena, const struct wire_trace *trace, struct site_growths growths,
                       const char *case_module, const struct device *device, struct findings *findings);

#endif
