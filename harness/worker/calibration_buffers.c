#include <clleak/case.h>

#include "wire/calibration_buffers.h"

static void cycle(const struct clleak_env *env)
{
    static char bytes[CALIBRATION_LARGEST];
    size_t size = (size_t)calibration_size(env->cycle);
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, size, NULL, &status);
    CHECK(status);
    /* Drivers put off the allocation until the device itself needs the buffer. */
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(env->queue, buffer, buffer, 0, size / 2, size / 2, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
}

CLLEAK_CASE(.summary = "Holds one more buffer on the device after each cycle.", .cycle = cycle);
