#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, CLLEAK_BYTES, NULL, &status);
    CHECK(status);
    /* The mistake: a new buffer has one reference already, so this one needs its own release. */
    CHECK(clRetainMemObject(buffer));
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A buffer that is retained once more than it is released is never freed.",
            .twin = "buffer/retain-release",
            .fix = "match each clRetainMemObject with a clReleaseMemObject of its own", .cycle = cycle);
