/* The report for spreadsheets: one row a result. */
#ifndef CLLEAK_REPORT_CSV_H
#define CLLEAK_REPORT_CSV_H

#include <stdio.h>

#include "store/result.h"

void report_as_csv(struct arena *arena, FILE *stream, const struct run *run, const char *folder);

#endif
