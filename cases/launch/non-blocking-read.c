#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    clleak_launch(env->queue, kernel, buffer, env->cycle);
    cl_uint values[CLLEAK_ITEMS] = {0};
    cl_event read;
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &read));
    CHECK(clFlush(env->queue));
    CHECK(clWaitForEvents(1, &read));
    EXPECT_SEQUENCE(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clReleaseEvent(read));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary =
                "A read that does not block is freed with its staging memory once it has been waited for.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
