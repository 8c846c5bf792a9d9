/* Finds the calls after which the driver keeps a reference of its own to one of the program's objects. */
#ifndef CLLEAK_PROBE_OPENCL_DRIVER_REFERENCES_H
#define CLLEAK_PROBE_OPENCL_DRIVER_REFERENCES_H

#include "probe/opencl/tracked.h"
#include "wire/trace.h"

/* NULL unless they are being counted. That finishes every command at once, so it has a run of its own. */
extern struct wire_driver_references *driver_references;

/* Makes the call through `follow`, and books what it does to the driver's counts. `queue` is that of a
 * command, or NULL. */
uintptr_t driver_references_count(const struct opencl_call *call, cl_command_queue queue,
                                  uintptr_t (*follow)(const struct opencl_call *));

#endif
