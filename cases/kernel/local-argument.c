#include <clleak/case.h>

#include "through_local.cl.h"

static cl_mem buffer;
static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    kernel = clleak_build_kernel(env, through_local_cl, "through_local");
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    /* The one group size that every device and kernel allows. */
    const size_t group = 1;
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clSetKernelArg(kernel, 2, (1 + env->cycle % 64) * sizeof(cl_uint), NULL));
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Local memory that is given anew for each launch is freed.", .needs = CLLEAK_COMPILER,
            .setup = setup, .cycle = cycle, .teardown = teardown);
