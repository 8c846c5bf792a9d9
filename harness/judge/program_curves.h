/* The verdicts on a program's metrics by their curves alone. A real program starts up, keeps small things of
 * its own, and ends when it likes. */
#ifndef CLLEAK_JUDGE_PROGRAM_CURVES_H
#define CLLEAK_JUDGE_PROGRAM_CURVES_H

#include "judge/judge.h"

/* Takes whether the sites have shown that references leak, since other growth is then their cost. */
void judge_program_curves(const struct measurements *measured, const struct program_terms *terms,
                          bool references_leak, struct assessment metrics[METRIC_COUNT]);
/* How many cycles in all would probably settle the doubt about a metric. */
uint64_t cycles_to_settle(const struct measurements *measured, const struct program_terms *terms,
                          enum metric metric, const struct assessment *assessment);
uint64_t cycles_for_a_pass(const struct program_terms *terms);

#endif
