/* Command buffers are reached through extension functions, which pass by the loader and its layers. */
#ifndef CLLEAK_PROBE_OPENCL_COMMAND_BUFFERS_H
#define CLLEAK_PROBE_OPENCL_COMMAND_BUFFERS_H

#include "probe/opencl/api.h"

/* Gives a wrapper for `function` if it is one that the ledger follows, and otherwise `function`. */
void *command_buffers_wrap(cl_platform_id platform, const char *name, void *function);

#endif
