#include <clleak/case.h>

/* Drivers serve buffers of up to 1 or 2 MiB from a pool. */
static size_t size = 4 << 20;

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
    CHECK(status);
    clleak_touch_buffer(env->queue, buffer, size);
    cl_uint *mapped = clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, CLLEAK_BYTES, 0, NULL,
                                         NULL, &status);
    CHECK(status);
    clleak_write_sequence(mapped, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueUnmapMemObject(env->queue, buffer, mapped, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary =
                "Host memory that is pinned for the device, and too large for a driver's pool, is freed.",
            .parameters = {{"size", &size, CLLEAK_BYTES, 1 << 30, "bytes in the buffer"}}, .cycle = cycle);
