/* Verdicts on a log, which may have few rows and coarse steps. docs/analyze.md has the rules. */
#ifndef CLLEAK_JUDGE_LOG_RULES_H
#define CLLEAK_JUDGE_LOG_RULES_H

#include "judge/verdict.h"

/* `step` is what the last digit of a figure stands for. */
struct assessment judge_log(const struct series *series, double tolerance, double step);
/* The same, but a leak is also found where the rows are so many that the tolerance would hide it. */
struct assessment judge_log_in_total(const struct series *series, double tolerance, double step);

#endif
