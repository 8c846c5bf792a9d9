#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    CHECK(clEnqueueFillBuffer(env->queue, buffer, &env->cycle, sizeof env->cycle, 0, CLLEAK_BYTES, 0, NULL,
                              NULL));
    cl_uint values[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (size_t i = 0; i < CLLEAK_ITEMS; i++)
        EXPECT_DATA(values[i] == env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A fill is freed with the driver's copy of its pattern.", .needs = CLLEAK_OPENCL_1_2,
            .setup = setup, .cycle = cycle, .teardown = teardown);
