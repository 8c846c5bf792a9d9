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
    /* The mistake: the context is not released. */
}

CLLEAK_CASE(.summary = "A context that is never released stays, though its queue and buffer are gone.",
            .twin = "context/create-release",
            .fix = "call clReleaseContext on the context, or create it once outside the loop",
            .cycle = cycle);
