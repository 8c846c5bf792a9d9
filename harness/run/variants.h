/* The parameter values that --set asks for, and each case's combinations of them. */
#ifndef CLLEAK_RUN_VARIANTS_H
#define CLLEAK_RUN_VARIANTS_H

#include "launch/catalogue.h"
#include "store/result.h"

struct variant {
    const struct test_case *test_case;
    struct parameter_values parameters;
};

struct variants {
    struct variant *items;
    size_t count;
};

/* Takes the NAME=VALUE[,VALUE...] of --set. A case without that parameter runs once, as it is. */
bool variants_expand(struct arena *arena, struct test_cases cases, struct string_list assignments,
                     struct variants *variants, struct error *error);

#endif
