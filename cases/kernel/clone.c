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
    cl_int status;
    cl_kernel clone = clCloneKernel(kernel, &status);
    CHECK(status);
    CHECK(clEnqueueNDRangeKernel(env->queue, clone, 1, NULL, &items, NULL, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseKernel(clone));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A cloned kernel is freed with its copy of the arguments.",
            .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_2_1, .setup = setup, .cycle = cycle,
            .teardown = teardown);
