/* Runs the steps that clleak has made of a call sequence. */
#ifndef CLLEAK_WORKER_STEPS_H
#define CLLEAK_WORKER_STEPS_H

#include <clleak/case.h>

#include "wire/screen.h"

void steps_prepare(struct wire_screen *screen, const struct clleak_env *env);
/* Ends the worker if a call does not give the status that is expected of it. */
void steps_run(void);

#endif
