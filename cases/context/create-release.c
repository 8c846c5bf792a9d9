#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    cl_context context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, env->device, 0, &status);
    CHECK(status);
    cl_mem buffer = clleak_create_buffer(context);
    clleak_write_buffer(queue, buffer, env->cycle);
    EXPECT_BUFFER(queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
}

CLLEAK_CASE(.summary = "A context that is created, used and released is freed.", .cycle = cycle);
