#include <clleak/case.h>

#include "fill.cl.h"

static size_t launch;

static void build_and_launch(struct clleak_env own, cl_mem buffer)
{
    cl_kernel kernel = clleak_build_kernel(&own, fill_cl, "fill");
    clleak_launch(own.queue, kernel, buffer, own.cycle);
    CHECK(clFinish(own.queue));
    CHECK(clReleaseKernel(kernel));
}

static void cycle(const struct clleak_env *env)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    cl_context context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, env->device, 0, &status);
    CHECK(status);
    cl_mem buffer = clleak_create_buffer(context);
    if (launch)
        build_and_launch((struct clleak_env){env->platform, env->device, context, queue, .cycle = env->cycle},
                         buffer);
    else
        clleak_write_buffer(queue, buffer, env->cycle);
    EXPECT_BUFFER(queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
}

CLLEAK_CASE(.summary = "A context that is created, used and released is freed.",
            .parameters = {{"launch", &launch, 0, 1, "1 also builds and launches a kernel in each context"}},
            .cycle = cycle);
