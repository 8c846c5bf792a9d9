/* What changed between two results of one case. docs/regressions.md has the rules. */
#ifndef CLLEAK_EXPECT_COMPARISON_H
#define CLLEAK_EXPECT_COMPARISON_H

#include "store/result.h"

struct difference {
    enum change change;
    enum metric metric; /* that shows it best; METRIC_COUNT if neither leaks */
    const char *reason; /* if the sites decided it */
    bool is_unsettled; /* both leak, and the rates or the sites are shown neither to differ nor to be the same
                        */
    bool has_other_sites;
};

/* Either may be NULL, which counts as a skip. */
struct difference results_compare(struct arena *arena, const struct result *before,
                                  const struct result *after);
/* For a case that is still running, and so has no sites yet. */
bool narrower_interval_would_settle(const struct result *before, const struct result *so_far);
/* Whether it is shown that nothing grows faster than before, although `after` may be inconclusive. */
bool growth_is_no_worse(const struct result *before, const struct result *after);
bool change_is_regression(enum change change);
/* Any change is worse than CHANGE_COUNT. */
bool change_is_worse(enum change change, enum change other);
bool results_have_same_title(struct arena *arena, const struct result *a, const struct result *b);
/* "pass", "crash" or "leak, heap +568 B/cycle", for the metric of a difference. */
const char *result_in_brief(struct arena *arena, const struct result *result, enum metric metric);

#endif
