/* Tolerances from flags and from a settings file, for all cases or for some. */
#ifndef CLLEAK_EXPECT_TOLERANCES_H
#define CLLEAK_EXPECT_TOLERANCES_H

#include "judge/metric.h"
#include "support/arena.h"

/* Starts zeroed. */
struct tolerances {
    const char *pattern; /* of the cases; NULL for all */
    const char *origin;  /* file:line of the pattern */
    double per_cycle[METRIC_COUNT];
    bool is_set[METRIC_COUNT];
    bool was_named[METRIC_COUNT];
};

/* A later one goes before an earlier one. */
struct tolerance_layers {
    struct tolerances *items;
    size_t count;
};

/* Takes [METRIC=]SIZE. */
bool tolerances_add(struct arena *arena, struct tolerances *tolerances, const char *text,
                    struct error *error);
void tolerances_for_case(struct tolerance_layers layers, const char *case_name,
                         double per_cycle[METRIC_COUNT]);
/* Whether any layer sets the metric. */
bool tolerances_include(struct tolerance_layers layers, enum metric metric);
/* METRIC=BYTES for each that is not the default. */
struct string_list tolerances_as_flags(struct arena *arena, struct tolerance_layers layers,
                                       const char *case_name);

#endif
