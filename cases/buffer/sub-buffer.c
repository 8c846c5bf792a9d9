#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    cl_int status;
    buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, 4 * (size_t)CLLEAK_BYTES, NULL, &status);
    CHECK(status);
}

static void cycle(const struct clleak_env *env)
{
    const cl_buffer_region region = {0, CLLEAK_BYTES};
    cl_int status;
    cl_mem part =
        clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK(status);
    clleak_write_buffer(env->queue, part, env->cycle);
    EXPECT_BUFFER(env->queue, part, env->cycle);
    CHECK(clReleaseMemObject(part));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A sub-buffer is freed while its parent lives on.", .setup = setup, .cycle = cycle,
            .teardown = teardown);
