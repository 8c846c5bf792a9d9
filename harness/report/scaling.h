/* Whether a leak scales with a parameter that was run with several values. */
#ifndef CLLEAK_REPORT_SCALING_H
#define CLLEAK_REPORT_SCALING_H

#include "store/result.h"

/* A sentence for each leaking case, device and parameter. */
struct string_list phrase_scaling(struct arena *arena, const struct run *run);

#endif
