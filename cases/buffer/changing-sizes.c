#include <clleak/case.h>

static size_t size = 1 << 16;

static void cycle(const struct clleak_env *env)
{
    /* A large prime stride scatters the sizes. */
    size_t extra = (size_t)env->cycle * 7919 % size;
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, CLLEAK_BYTES + extra, NULL, &status);
    CHECK(status);
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Buffers of ever different sizes do not pile up in a pool.",
            .parameters = {{"size", &size, 4, 1 << 30, "range of the sizes, in bytes"}}, .cycle = cycle);
