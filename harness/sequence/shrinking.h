/* Makes a sequence smaller for as long as something stays true of it. */
#ifndef CLLEAK_SEQUENCE_SHRINKING_H
#define CLLEAK_SEQUENCE_SHRINKING_H

#include "sequence/sequence.h"

enum answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_STOP
};

struct predicate {
    /* It is given only valid sequences, each smaller than the last that it said yes to. */
    enum answer (*ask)(void *context, const struct sequence *sequence);
    void *context;
};

/* Takes a valid sequence of which the predicate is true. */
struct sequence sequence_shrink(struct arena *arena, const struct sequence *sequence,
                                struct predicate predicate);

#endif
