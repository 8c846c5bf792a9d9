/* What the formats with markup share: escaping, and the frame of an HTML page. */
#ifndef CLLEAK_REPORT_MARKUP_H
#define CLLEAK_REPORT_MARKUP_H

#include <stdio.h>

#include "store/result.h"

/* For NULL, these give an empty string. */
const char *as_html(struct arena *arena, const char *text);
const char *as_markdown(struct arena *arena, const char *text);
/* A fenced block, with a fence that the text cannot close. */
const char *as_markdown_block(struct arena *arena, const char *text);

/* `title` is HTML. */
void page_begin(FILE *stream, const char *title);
/* The style sheet's class for a verdict. */
const char *page_class_of(const struct result *result);

/* As one block of preformatted text, if there are any. */
void page_put_lines(struct arena *arena, FILE *stream, struct string_list lines);

#endif
