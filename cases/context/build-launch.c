#include <clleak/case.h>

#include "fill.cl.h"

static void cycle(const struct clleak_env *env)
{
    struct clleak_env own = *env;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    own.context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(own.context, env->device, 0, &status);
    CHECK(status);
    cl_mem buffer = clleak_create_buffer(own.context);
    cl_kernel kernel = clleak_build_kernel(&own, fill_cl, "fill");
    clleak_launch(queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(queue, buffer, env->cycle);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(own.context));
}

CLLEAK_CASE(
        .summary =
            "A context that has built and launched a kernel is freed with all that the compiler kept for it.",
        .needs = CLLEAK_COMPILER, .pace = CLLEAK_SLOW, .cycle = cycle);
