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
    const size_t items = CLLEAK_ITEMS;
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A launch that asks for no event leaves none behind inside the driver.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
