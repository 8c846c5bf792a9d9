/* The callbacks of events and memory objects that have not run yet. What the program gave one stays until the
 * driver calls it.
 */
#ifndef CLLEAK_PROBE_OPENCL_CALLBACKS_H
#define CLLEAK_PROBE_OPENCL_CALLBACKS_H

#include "probe/opencl/api.h"

typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*destructor_callback)(cl_mem, void *);

/* Each makes the OpenCL call. While sites are on, the driver gets a stand-in for the callback. */
cl_int callbacks_set_for_event(cl_event event, cl_int trigger, event_callback callback, void *user_data);
cl_int callbacks_set_for_memory(cl_mem memory, destructor_callback callback, void *user_data);
/* Gives each pointer that a callback will get. For a caller that holds the ledger's lock. */
void callbacks_walk(void (*action)(void *context, uintptr_t pointer), void *context);

#endif
