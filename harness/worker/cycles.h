/* Runs cycles in the batches that clleak asks for, and samples after each. */
#ifndef CLLEAK_WORKER_CYCLES_H
#define CLLEAK_WORKER_CYCLES_H

#include <clleak/case.h>

#include "wire/channel.h"

/* Returns when clleak asks for teardown. */
void cycles_run(const struct clleak_case *definition, struct clleak_env *env, struct wire_channel *channel);

#endif
