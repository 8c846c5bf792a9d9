/* The worker's part in a repeat with stacks on. Each of these does nothing in any other run. */
#ifndef CLLEAK_WORKER_TRACING_H
#define CLLEAK_WORKER_TRACING_H

#include <clleak/case.h>
#include <stdbool.h>

#include "wire/screen.h"

/* Comes after the case is loaded, and before the driver is. */
void tracing_start(const struct wire_request *request);
/* In its place. The stacks stay off until the screening wants them. */
struct wire_screen *tracing_start_for_screening(void);
void tracing_device_opened(void);
void tracing_after_pause(void);
void tracing_cycle_ended(uint64_t cycle);
void tracing_before_pause(const struct clleak_env *env);
/* Ends the worker, without teardown. */
void tracing_finish(void);

#endif
