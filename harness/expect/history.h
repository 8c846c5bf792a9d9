/* Each case on each device through a row of runs. */
#ifndef CLLEAK_EXPECT_HISTORY_H
#define CLLEAK_EXPECT_HISTORY_H

#include "store/folder.h"

struct night {
    const struct result *result; /* NULL if that run has none */
    enum change change;          /* since the last change, so that a slow creep adds up to one */
};

struct track {
    const char *title;
    const struct device *device; /* as it was last seen */
    const struct result *latest;
    enum metric metric;   /* the one that changed or leaks, and otherwise heap or rss */
    struct night *nights; /* one a run */
    size_t first_change;  /* SIZE_MAX if there was none */
};

struct history {
    struct stored_runs runs; /* oldest first, each once */
    struct {
        struct track *items;
        size_t count;
    } tracks;
};

struct history history_of(struct arena *arena, struct stored_runs runs);
/* Whether a night is one on which the rate or the verdict moved. */
bool night_has_change(struct night night);

#endif
