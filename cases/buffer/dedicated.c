#include <clleak/case.h>

/* Drivers serve buffers of up to 1 or 2 MiB from a pool. */
static size_t size = 4 << 20;

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, size, NULL, &status);
    CHECK(status);
    clleak_touch_buffer(env->queue, buffer, size);
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary =
                "A buffer that is too large for a driver's pool, and that the device has used, is freed.",
            .parameters = {{"size", &size, CLLEAK_BYTES, 1 << 30, "bytes in the buffer"}}, .cycle = cycle);
