/* What an earlier run makes of a new result. */
#ifndef CLLEAK_EXPECT_BASELINE_H
#define CLLEAK_EXPECT_BASELINE_H

#include "expect/pairing.h"

struct baseline {
    struct run run;
    struct device_pairs devices; /* with those of the new run */
};

/* Comes after expectation_apply. Sets the result's `baseline`, and may change `expected`. */
void baseline_apply(struct arena *arena, const struct baseline *baseline, struct result *result);
/* "pass", "crash" or "leak, heap +568 B/cycle", for the metric of a difference. */
const char *result_in_brief(struct arena *arena, const struct result *result, enum metric metric);

#endif
