/* Writes a sequence as an ordinary case. */
#ifndef CLLEAK_SEQUENCE_CASE_WRITER_H
#define CLLEAK_SEQUENCE_CASE_WRITER_H

#include "sequence/sequence.h"

/* Takes a valid sequence, and returns the C. */
const char *sequence_as_case(struct arena *arena, const struct sequence *sequence, const char *summary);
/* Only the function `cycle` of that case. */
const char *sequence_cycle_as_function(struct arena *arena, const struct sequence *sequence);

#endif
