#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static cl_command_queue reader;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    buffer = clleak_create_buffer(env->context);
    reader = clleak_create_queue(env, 0);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    clleak_set_arguments(kernel, buffer, env->cycle);
    cl_event launch;
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, &launch));
    /* Another queue may wait on an event only once the event's own queue is flushed. */
    CHECK(clFlush(env->queue));
    cl_uint values[CLLEAK_ITEMS];
    CHECK(clEnqueueReadBuffer(reader, buffer, CL_TRUE, 0, sizeof values, values, 1, &launch, NULL));
    EXPECT_SEQUENCE(values, items, env->cycle);
    CHECK(clReleaseEvent(launch));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseCommandQueue(reader));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A launch on one queue and the read that waits for it on another are both freed.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
