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
    /* A fixed group size, because some drivers compile the kernel anew for each. */
    const size_t group = 1;
    const size_t items = 1 + env->cycle % CLLEAK_ITEMS;
    const size_t offset = env->cycle / CLLEAK_ITEMS % (CLLEAK_ITEMS - items + 1);
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, &offset, &items, &group, 0, NULL, NULL));
    cl_uint values[CLLEAK_ITEMS];
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, offset * sizeof *values, items * sizeof *values,
                              values, 0, NULL, NULL));
    EXPECT_SEQUENCE(values, items, env->cycle + (cl_uint)offset);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "Launches of ever different work sizes and offsets keep nothing for each.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
