/* The words in which every format for people states a result. */
#ifndef CLLEAK_REPORT_PHRASES_H
#define CLLEAK_REPORT_PHRASES_H

#include "store/result.h"

/* "Portable Computing Language 6.0 on cpu-haswell" */
const char *phrase_device(struct arena *arena, const struct device *device);
/* What leaks and how fast, what a pass rules out, or the reason. */
const char *phrase_answer(struct arena *arena, const struct result *result);
/* What is behind the answer and what to do, a sentence each. */
struct string_list phrase_details(struct arena *arena, const struct result *result);
/* "11 passed, 1 leak as intended" */
const char *phrase_totals(struct arena *arena, const struct run *run);
/* The leaking metric that says most; METRIC_COUNT if there is none. */
enum metric leading_leak(const struct result *result);

#endif
