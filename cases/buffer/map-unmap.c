#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    clleak_write_buffer(env->queue, buffer, env->cycle);
    cl_int status;
    cl_uint *mapped =
        clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_READ, 0, CLLEAK_BYTES, 0, NULL, NULL, &status);
    CHECK(status);
    EXPECT_SEQUENCE(mapped, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueUnmapMemObject(env->queue, buffer, mapped, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A map of a long-lived buffer is forgotten once it is unmapped.", .setup = setup,
            .cycle = cycle, .teardown = teardown);
