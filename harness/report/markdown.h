/* The report for a CI job's summary: what needs attention, then a table a device. */
#ifndef CLLEAK_REPORT_MARKDOWN_H
#define CLLEAK_REPORT_MARKDOWN_H

#include <stdio.h>

#include "store/result.h"

void report_as_markdown(struct arena *arena, FILE *stream, const struct run *run, const char *folder);

#endif
