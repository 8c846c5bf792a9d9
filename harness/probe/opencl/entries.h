/* The probe's stand-ins for the OpenCL functions. Each call is followed once, however many it meets. */
#ifndef CLLEAK_PROBE_OPENCL_ENTRIES_H
#define CLLEAK_PROBE_OPENCL_ENTRIES_H

#include <stdbool.h>

#include "probe/opencl/api.h"
#include "wire/records.h"

/* Before a call to one of the entries, this is set to the functions that the call is meant for. */
extern PROBE_THREAD_LOCAL const struct api *entries_destination;
#define CORE(result, name, parameters, ...) c_##result enter_##name(PARAMETERS parameters);
#include "wire/functions.inc"

struct call_in_progress {
    const char *name;
    const struct api *below;
    uintptr_t first_argument;
    uint32_t driver;
};

/* These go around each call, and note it for the stacks that are taken inside it. `object` is any of the
 * driver that the call is for, or NULL. */
struct call_in_progress entries_enter(enum function_index call, const struct api *below,
                                      uintptr_t first_argument, const void *object);
void entries_leave(struct call_in_progress outer);

/* Set before the first call, by a probe that watches a program. */
extern struct observer {
    void (*before_call)(enum function_index call);
    void (*found_device)(void);
    void (*created)(enum object_type type, const void *handle);
    /* By a loader of the program's own, whose calls pass the probe by unless it then takes it as a layer. */
    void (*opened_driver)(void);
    void (*became_layer)(void);
    /* The program has been given a function that leads past the probe. */
    void (*missed_calls)(void);
} entries_observer;

/* If set, this comes first in each followed call, while the probe has almost nothing on the stack. */
extern void (*_Atomic entries_at_start_of_call)(void);

#endif
