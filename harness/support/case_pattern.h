/* Cases by name, family or glob, as the command line and settings files give them. */
#ifndef CLLEAK_SUPPORT_CASE_PATTERN_H
#define CLLEAK_SUPPORT_CASE_PATTERN_H

#include "support/arena.h"

bool case_pattern_matches(const char *pattern, const char *name);
/* Fails, with the nearest name or family, if the pattern matches none of `names`. */
bool case_pattern_check(struct arena *arena, const char *pattern, struct string_list names,
                        struct error *error);

#endif
