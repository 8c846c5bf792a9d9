/* The calls from before the recorder's window that are needed to make the objects that were alive then.
 * Events and maps are not kept: a reproducer makes its own. */
#ifndef CLLEAK_PROBE_OPENCL_KEPT_CALLS_H
#define CLLEAK_PROBE_OPENCL_KEPT_CALLS_H

#include "wire/calls.h"

void kept_calls_start(struct call_log_parts parts);
/* For the recorder, which holds its lock: takes each call that leaves the window, and keeps it for as long as
 * it matters to a live object. */
void kept_calls_take(const struct wire_call *call);

#endif
