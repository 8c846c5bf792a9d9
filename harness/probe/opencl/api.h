/* What the probe makes of wire/functions.inc: the signature of each wrapper, and a table of the functions
 * below it. */
#ifndef CLLEAK_PROBE_OPENCL_API_H
#define CLLEAK_PROBE_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "probe/system.h"
#include "wire/each_parameter.h"
#include "wire/functions.h"

/* A wrapper has these types, which are passed as those of Khronos' headers are. */
typedef void *c_NONE;
#define OBJECT(identifier, in_c, ...) typedef in_c c_##identifier;
#define TYPE OBJECT
#include "wire/types.inc"

/* These take a function's list of parameters, and name them a1, a2 and so on. */
#define PARAMETERS(...) EACH(AS_PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...) EACH(AS_ARGUMENT, __VA_ARGS__)
#define C_TYPE_OF(type, name) c_##type
#define AS_PARAMETER(pair, number) C_TYPE_OF pair a##number
#define AS_ARGUMENT(pair, number) a##number

/* The core functions, in the order of their indexes. */
struct api {
#define CORE(result, name, ...) __typeof__(((cl_icd_dispatch *)NULL)->name) name;
#include "wire/functions.inc"
};

/* The functions that this thread's call is meant for. */
extern PROBE_THREAD_LOCAL const struct api *api_below;

#endif
