/* Driver versions, which vendors write as they please. */
#ifndef CLLEAK_EXPECT_VERSION_H
#define CLLEAK_EXPECT_VERSION_H

#include "support/arena.h"

/* An end is NULL where the range is open. */
struct version_range {
    const char *first, *last;
};

/* "3.1" of "PoCL 3.1+debian"; NULL if there is no number. */
const char *version_number(struct arena *arena, const char *version);
/* Takes "3.1", "3.1 to 6.0", "3.1 or later" and "6.0 or earlier". */
bool version_range_parse(struct arena *arena, const char *text, struct version_range *range,
                         struct error *error);
/* An end with fewer parts covers all that start with it: 6 covers 6.0.1. */
bool version_is_within(const char *version, struct version_range range);
bool version_is_in_development(const char *version);

#endif
