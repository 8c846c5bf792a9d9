/* Whose leak it is. */
#ifndef CLLEAK_JUDGE_CAUSE_H
#define CLLEAK_JUDGE_CAUSE_H

#include "judge/finding.h"
#include "judge/verdict.h"

struct evidence {
    const struct assessment *metrics;
    bool case_is_correct;     /* it is built in, and outside usage/ */
    bool commands_pile_up;    /* the program waits for fewer than it enqueues */
    bool commands_may_linger; /* it waits, but in a way that does not prove that they end */
    struct findings findings;
    const char *failure; /* why the repeat with stacks gave no findings */
};

struct blame {
    enum cause cause;
    const char *reason; /* the evidence, or what is missing */
};

bool evidence_shows_usage(const struct evidence *evidence);
struct blame judge_cause(struct arena *arena, const struct evidence *evidence);

#endif
