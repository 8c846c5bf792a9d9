/* The report for CI services: a suite a device, and a test a result. */
#ifndef CLLEAK_REPORT_JUNIT_H
#define CLLEAK_REPORT_JUNIT_H

#include <stdio.h>

#include "store/result.h"

void report_as_junit(struct arena *arena, FILE *stream, const struct run *run, const char *folder);

#endif
