#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, CLLEAK_BYTES, NULL, &status);
    CHECK(status);
    CHECK(clRetainMemObject(buffer));
    CHECK(clReleaseMemObject(buffer));
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A buffer that is retained once and released twice is freed.", .cycle = cycle);
