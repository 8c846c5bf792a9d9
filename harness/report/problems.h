/* The distinct leaks and failures of a run, each with all the results that show it. */
#ifndef CLLEAK_REPORT_PROBLEMS_H
#define CLLEAK_REPORT_PROBLEMS_H

#include "store/result.h"

/* The first result leaks fastest, and stands for the others. */
struct problem {
    const struct result **items;
    size_t count;
};

struct problems {
    struct problem *items;
    size_t count;
};

/* Anything unexpected, and a leak or failure that is known. A leak that a case makes on purpose is none. */
bool result_is_problem(const struct result *result);
/* Whether they leak or crash from the same stack on the same device. */
bool results_share_root_cause(struct arena *arena, const struct result *a, const struct result *b);
/* Unexpected leaks come first, then failures, then inconclusive results, and last what is known. */
struct problems problems_of_run(struct arena *arena, const struct run *run);

#endif
