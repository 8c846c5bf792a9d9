/* Turns one phase of a sequence into the steps that a worker runs. */
#ifndef CLLEAK_SEQUENCE_ENCODING_H
#define CLLEAK_SEQUENCE_ENCODING_H

#include "sequence/sequence.h"

/* Takes calls of a valid sequence, and gives for each step the index of its call. NULL if they do not fit. */
const size_t *sequence_encode(struct arena *arena, struct calls calls, struct wire_screen *screen);

#endif
