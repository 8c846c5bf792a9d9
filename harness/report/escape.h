/* Text from drivers and users, made to stay text in HTML, XML and Markdown. Each returns a copy in `arena`.
 */
#ifndef CLLEAK_REPORT_ESCAPE_H
#define CLLEAK_REPORT_ESCAPE_H

#include "support/arena.h"

/* For NULL, these give an empty string. */
const char *as_html(struct arena *arena, const char *text);
const char *as_markdown(struct arena *arena, const char *text);
/* A fenced block, with a fence that the text cannot close. */
const char *as_markdown_block(struct arena *arena, const char *text);

#endif
