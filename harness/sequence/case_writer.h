/* Writes a sequence as an ordinary case. */
#ifndef CLLEAK_SEQUENCE_CASE_WRITER_H
#define CLLEAK_SEQUENCE_CASE_WRITER_H

#include "sequence/sequence.h"

/* Takes a valid sequence, and returns the C. */
const char *sequence_as_case(struct arena *arena, const struct sequence *sequence, const char *summary);

/* The rest is between case_writer.c and c_syntax.c. */

/* With a blank or a star at its end, ready for a name. */
const char *c_type_of(char letter);
/* The expression of a call. */
const char *c_call(struct arena *arena, const struct variable *variables, const struct call *call);
/* The name and parameters of the empty callback that a function is given. */
struct named_text c_callback_of(const struct function *function);
/* Indented, and broken into lines that fit. */
const char *c_statement(struct arena *arena, const char *indent, const char *text);

#endif
