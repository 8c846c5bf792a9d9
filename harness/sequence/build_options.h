/* The options of calls that build, compile or link. A program's own may hold anything, such as a password. */
#ifndef CLLEAK_SEQUENCE_BUILD_OPTIONS_H
#define CLLEAK_SEQUENCE_BUILD_OPTIONS_H

#include "sequence/sequence.h"

/* For a leak that needs options, but none in particular. */
#define NEUTRAL_BUILD_OPTION "-DANY_OPTION"

/* Each with its value, as in "-D NAME". Empty for any other call. */
struct string_list call_build_options(struct arena *arena, const struct call *call);
void call_set_build_options(struct arena *arena, struct call *call, const char *options);
/* Those of all its calls, each once, without the neutral one. */
struct string_list sequence_build_options(struct arena *arena, const struct sequence *sequence);

#endif
