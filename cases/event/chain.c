#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static cl_event previous;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    clleak_set_arguments(kernel, buffer, env->cycle);
    cl_event launch;
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, previous ? 1 : 0,
                                 previous ? &previous : NULL, &launch));
    if (previous)
        CHECK(clReleaseEvent(previous));
    previous = launch;
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    if (previous)
        CHECK(clReleaseEvent(previous));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "When each launch waits on the one before, a finished event does not keep its "
                       "predecessors alive.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
