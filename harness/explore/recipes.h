/* The calls that explore makes, and the objects that they need, in the notation of sequences. */
#ifndef CLLEAK_EXPLORE_RECIPES_H
#define CLLEAK_EXPLORE_RECIPES_H

#include <stdbool.h>
#include <stddef.h>

/* One way to make a call wrong, for which the specification requires an error. */
struct refusal {
    const char *name;
    int status;
    const char *edits; /* "3=buffer; 5=4" replaces the third and the fifth argument */
};

struct recipe {
    const char *function;
    const char *arguments; /* between semicolons, without a final wait list, event or status */
    struct refusal refusals[8];
    const char *variant; /* tells two recipes of one function apart */
    bool is_only_refused;
};

/* A call gets every fixture that it names, and so does a fixture. */
struct fixture {
    const char *name;
    const char *calls;
    bool is_used_up; /* so that each cycle needs its own */
};

extern const struct recipe recipes[];
extern const size_t recipe_count;
/* Each comes after those that it names. */
extern const struct fixture fixtures[];
extern const size_t fixture_count;

/* In a recipe, this stands for the first of the device's built-in kernels. */
#define BUILT_IN_KERNEL "BUILT_IN"

#endif
