/* Verdicts on a real program, which cannot be run on or run again. docs/watch.md gives the reasons. */
#ifndef CLLEAK_JUDGE_PROGRAM_RULES_H
#define CLLEAK_JUDGE_PROGRAM_RULES_H

#include "judge/cause.h"

struct untidy_rules {
    double tolerance, resolution;
    uint64_t cycles_for_pass;
    /* For a leak of bytes that has reached 64 MiB evenly; for one that is merely even; and for any other. */
    uint64_t cycles_for_large, cycles_for_even, cycles_for_any;
};

struct assessment judge_untidy(const struct series *series, enum metric metric, struct untidy_rules rules);
/* Holds the driver's share of the heap to the tolerance, and the program's own to `own_tolerance`. */
struct assessment judge_untidy_heap(const struct series *series, struct untidy_rules rules,
                                    double own_tolerance, struct findings findings);
/* A start-up takes much too, but in fits and starts. */
bool growth_is_even(struct growth growth);
/* Whether growth is worth the cost of stacks, though it is not proven yet. */
bool assessment_is_suspect(const struct assessment *assessment);
/* The same for a floor that has risen in each of the last eighths, whatever it did before. */
bool series_still_rises(const struct series *series, double tolerance);
/* Passes what is in doubt by no more than `negligible` in all, and raises its tolerance to say so. */
void assessment_pass_if_negligible(struct assessment *assessment, uint64_t cycles, double negligible);
/* With live heap flat, an allocator still adds to its pool now and then, by some times the `turnover` that a
 * cycle takes from it. */
void assessment_allow_for_pool(struct assessment *pages, const struct series *rss, double resolution,
                               double turnover);

#endif
