/* Whether a result is news. */
#ifndef CLLEAK_EXPECT_EXPECTATION_H
#define CLLEAK_EXPECT_EXPECTATION_H

#include "expect/known.h"

/* Sets the result's `expected` and `known`. */
void expectation_apply(struct arena *arena, struct known_list known, struct result *result);
/* The text of the entries that would make an unexpected result expected. */
const char *expectation_entries_for(struct arena *arena, const struct result *result, const char *note);

#endif
