/* Findings in words. */
#ifndef CLLEAK_REPORT_FINDINGS_H
#define CLLEAK_REPORT_FINDINGS_H

#include "store/result.h"

const char *phrase_finding(struct arena *arena, const struct finding *finding);
/* Adds a few lines on the largest findings, with what to do about them. */
void phrase_findings(struct arena *arena, const struct result *result, struct string_list *lines);

#endif
