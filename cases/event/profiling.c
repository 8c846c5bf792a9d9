#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static cl_command_queue queue;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    buffer = clleak_create_buffer(env->context);
    queue = clleak_create_queue(env, CL_QUEUE_PROFILING_ENABLE);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    clleak_set_arguments(kernel, buffer, env->cycle);
    cl_event launch;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &launch));
    CHECK(clWaitForEvents(1, &launch));
    for (cl_profiling_info stamp = CL_PROFILING_COMMAND_QUEUED; stamp <= CL_PROFILING_COMMAND_END; stamp++) {
        cl_ulong nanoseconds;
        CHECK(clGetEventProfilingInfo(launch, stamp, sizeof nanoseconds, &nanoseconds, NULL));
    }
    CHECK(clReleaseEvent(launch));
    EXPECT_BUFFER(queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A launch's time stamps, once read, go with its event.", .needs = CLLEAK_COMPILER,
            .setup = setup, .cycle = cycle, .teardown = teardown);
