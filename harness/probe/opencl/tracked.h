/* Makes an OpenCL call, and tells the ledger and the recorder what it did. */
#ifndef CLLEAK_PROBE_OPENCL_TRACKED_H
#define CLLEAK_PROBE_OPENCL_TRACKED_H

#include "probe/opencl/api.h"

/* Every argument and result of OpenCL is an integer or a pointer. */
struct opencl_call {
    const struct function *function;
    uintptr_t *arguments;
    void *address;
    uintptr_t (*invoke)(void *address, const uintptr_t *arguments);
};

/* The recorder takes the arguments as `description` has them, and none if that is NULL. */
uintptr_t tracked_call(const struct opencl_call *call, const struct function *description);

#endif
