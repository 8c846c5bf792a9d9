/* The rates of a row of runs, in each format. */
#ifndef CLLEAK_REPORT_HISTORY_H
#define CLLEAK_REPORT_HISTORY_H

#include <stdio.h>

#include "expect/history.h"

void history_as_text(struct arena *arena, FILE *stream, const struct history *history);
void history_as_json(struct arena *arena, FILE *stream, const struct history *history);
void history_as_html(struct arena *arena, FILE *stream, const struct history *history);

#endif
