/* What changed between two results, by their intervals. docs/regressions.md has the rules. */
#ifndef CLLEAK_EXPECT_COMPARISON_H
#define CLLEAK_EXPECT_COMPARISON_H

#include "store/result.h"

/* A missing result counts as a skip. */
struct outcome {
    enum verdict verdict;
    const struct assessment *metrics;
    bool intended;
    bool teardown_failed;
};

struct difference {
    enum change change;
    enum metric metric; /* that shows it best; METRIC_COUNT if neither leaks */
};

/* Takes NULL for a result that is missing. */
struct outcome result_outcome(const struct result *result);
struct difference outcomes_compare(struct outcome before, struct outcome after);
bool change_is_regression(enum change change);

#endif
