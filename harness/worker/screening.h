/* Screens one call sequence after another: a quick look at whether the heap grows, and from which stacks. */
#ifndef CLLEAK_WORKER_SCREENING_H
#define CLLEAK_WORKER_SCREENING_H

#include <clleak/case.h>

#include "wire/screen.h"

void screening_serve(struct wire_screen *screen, const struct clleak_env *env, struct wire_channel *channel);

#endif
