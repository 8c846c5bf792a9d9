/* Reduces the recording of a program to a small case that leaks from the same stack. */
#ifndef CLLEAK_EXPLORE_REDUCTION_H
#define CLLEAK_EXPLORE_REDUCTION_H

#include "launch/trust.h"
#include "sequence/sequence.h"

struct reduction {
    const char *failure; /* why there is no case; if it is NULL, the rest is set */
    const char *source;
    struct result *result; /* of that case, under the ordinary judge */
    size_t recorded_calls, loop_calls, calls;
    bool has_own_source, ran_out_of_time;
    const char *similar_case; /* of the catalogue, with the same stack; NULL if none was found */
    double seconds;
};

/* Takes the recording of `watched`, and shrinks for at most `seconds`. Fails only when interrupted. */
bool reduction_run(const struct rerun *rerun, const struct result *watched, const struct sequence *recording,
                   double seconds, struct reduction *reduction, struct error *error);

#endif
