/* Sequences as text, one call a line. docs/reproducers.md describes the notation. */
#ifndef CLLEAK_SEQUENCE_NOTATION_H
#define CLLEAK_SEQUENCE_NOTATION_H

#include "sequence/sequence.h"

enum {
    /* Far above what a recording of the probe can hold. */
    NOTATION_MOST_BYTES = 64 << 20,
    NOTATION_MOST_CALLS = 1 << 16,
};

/* A recording's line that says how many calls of its setup were not kept. */
#define NOTATION_NOT_KEPT "# calls not kept:"

extern const char *const phase_names[PHASE_COUNT];

/* The type by which an item of a list is named as a constant. */
enum opencl_type notation_item_type(enum opencl_type type, const struct argument *list, size_t index);
/* What an ARGUMENT_USUAL is called; NULL where there can be none. */
const char *notation_usual_word(enum opencl_type type);

const char *notation_of_call(struct arena *arena, const struct variable *variables, const struct call *call);
const char *notation_of_sequence(struct arena *arena, const struct sequence *sequence);

/* The text may be anyone's. What it gives is safe to handle, and not yet known to be valid. A failure names
 * the line. */
bool notation_parse(struct arena *arena, const char *text, struct sequence *sequence, struct error *error);

#endif
