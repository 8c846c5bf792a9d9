/* Warnings that never change a verdict. Each function gives NULL when there is nothing to warn of. */
#ifndef CLLEAK_RUN_ADVICE_H
#define CLLEAK_RUN_ADVICE_H

#include "judge/series.h"
#include "support/arena.h"

const char *advise_on_slowdown(struct arena *arena, const struct series *nanoseconds);
/* `growth` is how much more the kernel holds after the worker has ended than before it started. */
const char *advise_on_kernel_memory(struct arena *arena, double growth, uint64_t cycles);

#endif
