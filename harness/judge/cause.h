/* Whose leak it is. */
#ifndef CLLEAK_JUDGE_CAUSE_H
#define CLLEAK_JUDGE_CAUSE_H

#include "judge/verdict.h"

enum cause {
    CAUSE_UNKNOWN,
    CAUSE_USAGE,
    CAUSE_DRIVER,
    CAUSE_HOST,
    CAUSE_ALLOCATOR,
    CAUSE_COUNT
};

extern const char *const cause_names[CAUSE_COUNT];

struct blame {
    enum cause cause;
    const char *reason; /* the evidence, or what is missing */
};

/* `case_is_correct` holds for the built-in cases outside usage/. */
struct blame judge_cause(const struct assessment metrics[METRIC_COUNT], bool commands_finish,
                         bool case_is_correct);

#endif
