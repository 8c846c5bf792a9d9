#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_mem source = clleak_create_buffer(env->context);
    cl_mem target = clleak_create_buffer(env->context);
    clleak_write_buffer(env->queue, source, env->cycle);
    CHECK(clEnqueueCopyBuffer(env->queue, source, target, 0, 0, CLLEAK_BYTES, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, target, env->cycle);
    CHECK(clReleaseMemObject(source));
    CHECK(clReleaseMemObject(target));
}

CLLEAK_CASE(.summary = "A copy between buffers holds on to neither.", .cycle = cycle);
