/* Calls and their arguments as C. */
#ifndef CLLEAK_SEQUENCE_C_SYNTAX_H
#define CLLEAK_SEQUENCE_C_SYNTAX_H

#include "sequence/sequence.h"

/* With a blank or a star at its end, ready for a name. */
const char *c_type_of(struct arena *arena, enum opencl_type type);
/* The expression of a call. */
const char *c_call(struct arena *arena, const struct variable *variables, const struct call *call);
/* Indented, and broken into lines that fit. */
const char *c_statement(struct arena *arena, const char *indent, const char *text);

#endif
