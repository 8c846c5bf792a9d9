/* The names of OpenCL's constants. */
#ifndef CLLEAK_SEQUENCE_CONSTANTS_H
#define CLLEAK_SEQUENCE_CONSTANTS_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "support/arena.h"
#include "wire/types.h"

/* As C, for a parameter of that type. What has no name stays a number. */
const char *constant_text(struct arena *arena, enum opencl_type type, uint64_t number);
bool constant_named(const char *name, uint64_t *number);

#endif
