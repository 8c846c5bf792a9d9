#include <clleak/case.h>

#include "fill.cl.h"

static void cycle(const struct clleak_env *env)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    struct clleak_env own = *env;
    cl_int status;
    own.context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    CHECK(status);
    own.queue = clleak_create_queue(&own, 0);
    cl_kernel kernel = clleak_build_kernel(&own, fill_cl, "fill");
    cl_mem buffer = clleak_create_buffer(own.context);
    clleak_launch(own.queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(own.queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(own.queue));
    CHECK(clReleaseContext(own.context));
}

CLLEAK_CASE(.summary =
                "A whole session, from a new context through a build and a launch, leaves nothing behind.",
            .needs = CLLEAK_COMPILER, .pace = CLLEAK_VERY_SLOW, .cycle = cycle);
