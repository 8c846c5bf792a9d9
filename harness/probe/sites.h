/* Stacks, and how much is alive of what was made at each. All of it is off until sites_start, and then as the
 * trace says. */
#ifndef CLLEAK_PROBE_SITES_H
#define CLLEAK_PROBE_SITES_H

#include <stdbool.h>

#include "probe/system.h"
#include "wire/trace.h"

/* The OpenCL function that this thread is in, or NULL. */
extern PROBE_THREAD_LOCAL const char *current_call;
/* FILE:LINE of the script that made that call, or NULL. */
extern PROBE_THREAD_LOCAL const char *current_place;
/* Set while this thread does the probe's own work, whose allocations are nobody's leak. */
extern PROBE_THREAD_LOCAL bool inside_probe;

void sites_start(struct wire_trace *trace);
/* In the child of a fork, which shares the trace with its parent and may have inherited the lock held. */
void sites_forget(void);
bool sites_are_on(void);
/* The site of the calling thread's stack; 0 if sites are off or there are too many. */
uint32_t site_here(enum site_kind kind, enum object_type object_type, uint32_t origin);
void site_add(uint32_t site, int64_t bytes, int64_t count);

#endif
