/* The report for a terminal. `clleak run` prints it a result at a time. */
#ifndef CLLEAK_REPORT_TEXT_H
#define CLLEAK_REPORT_TEXT_H

#include <stdio.h>

#include "store/result.h"

struct text_report {
    FILE *stream;
    const char *folder; /* of the results, as the user would type it */
    int title_width;
    bool colour;
    const char *heading; /* the last one printed */
};

struct text_report text_report_begin(FILE *stream, const char *folder, size_t longest_title);
void text_report_result(struct arena *arena, struct text_report *report, const struct result *result);
void text_report_end(struct arena *arena, const struct text_report *report, const struct run *run);

void report_as_text(struct arena *arena, FILE *stream, const struct run *run, const char *folder);

#endif
