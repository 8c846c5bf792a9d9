/* What changed between two results, by their intervals. docs/regressions.md has the rules. */
#ifndef CLLEAK_EXPECT_COMPARISON_H
#define CLLEAK_EXPECT_COMPARISON_H

#include "judge/verdict.h"

enum change {
    CHANGE_REGRESSED,
    CHANGE_WORSE,
    CHANGE_UNKNOWN,
    CHANGE_REMOVED,
    CHANGE_ADDED,
    CHANGE_FIXED,
    CHANGE_BETTER,
    CHANGE_SAME,
    CHANGE_COUNT
};

extern const char *const change_names[CHANGE_COUNT];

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

struct difference judge_difference(struct outcome before, struct outcome after);
bool change_is_regression(enum change change);

#endif
