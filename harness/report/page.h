/* What all HTML pages share. Each is one file, without scripts, that needs no network. */
#ifndef CLLEAK_REPORT_PAGE_H
#define CLLEAK_REPORT_PAGE_H

#include <stdio.h>

#include "store/result.h"

/* `title` is HTML. */
void page_begin(FILE *stream, const char *title);
/* The style sheet's class for a verdict. */
const char *page_class_of(const struct result *result);

/* As one block of preformatted text, if there are any. */
void page_put_lines(struct arena *arena, FILE *stream, struct string_list lines);

#endif
