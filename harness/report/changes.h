/* The comparison of two runs, in each format. */
#ifndef CLLEAK_REPORT_CHANGES_H
#define CLLEAK_REPORT_CHANGES_H

#include <stdio.h>

#include "expect/pairing.h"
#include "store/folder.h"

struct changes {
    struct stored_run before, after;
    struct comparison comparison;
};

void changes_as_text(struct arena *arena, FILE *stream, const struct changes *changes);
void changes_as_json(struct arena *arena, FILE *stream, const struct changes *changes);
void changes_as_html(struct arena *arena, FILE *stream, const struct changes *changes);
void changes_as_markdown(struct arena *arena, FILE *stream, const struct changes *changes);

#endif
