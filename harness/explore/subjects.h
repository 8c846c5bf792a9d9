/* The calls that explore makes, from the recipes of wire/functions.inc. */
#ifndef CLLEAK_EXPLORE_SUBJECTS_H
#define CLLEAK_EXPLORE_SUBJECTS_H

#include "sequence/sequence.h"

/* What the calls depend on, of a device. */
struct device_traits {
    bool commands_take_properties;
    const char *built_in_kernel;
};

/* By parameter, in the notation of sequences. */
struct argument_texts {
    const char *of[MOST_ARGUMENTS];
};

/* One way to make a call wrong, for which the specification requires an error. Drivers run some such calls
 * all the same, and on a GPU a stray access is a page fault or a reset. So a wrong command must stay within
 * memory that the worker owns in the same context, or else be marked as one that needs a CPU. */
struct refusal {
    const char *name;
    struct argument_texts changes; /* NULL where the argument stays */
    int status;
    bool needs_cpu;
};

/* A valid call, with the ways to make it wrong. */
struct subject {
    const char *name;
    const struct function *function;
    struct argument_texts arguments;
    struct {
        struct refusal *items;
        size_t count;
    } refusals;
    bool is_variant;
};

struct subjects {
    struct subject *items;
    size_t count;
};

struct subjects subjects_for(struct arena *arena, struct device_traits traits);
/* Whether it takes a wait list and gives an event. */
bool subject_is_command(const struct subject *subject);
/* The specification does not say what becomes of a cancelled map, unmap or free. */
bool subject_can_be_cancelled(const struct subject *subject);

#endif
