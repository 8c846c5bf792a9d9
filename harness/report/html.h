/* The report for a browser: one file, without scripts, that needs no network. */
#ifndef CLLEAK_REPORT_HTML_H
#define CLLEAK_REPORT_HTML_H

#include <stdio.h>

#include "store/result.h"

void report_as_html(struct arena *arena, FILE *stream, const struct run *run, const char *folder);

#endif
