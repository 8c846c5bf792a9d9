#include <clleak/case.h>

/* Drivers tear more down when no context is left, and set it up again for the next. */
static void cycle(const struct clleak_env *env)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    struct clleak_env own = *env;
    cl_int status;
    own.context = clCreateContext(properties, 1, &env->device, NULL, NULL, &status);
    CHECK(status);
    own.queue = clleak_create_queue(&own, 0);
    cl_mem buffer = clleak_create_buffer(own.context);
    clleak_write_buffer(own.queue, buffer, env->cycle);
    EXPECT_BUFFER(own.queue, buffer, env->cycle);
    CHECK(clFinish(own.queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(own.queue));
    CHECK(clReleaseContext(own.context));
}

CLLEAK_CASE(.summary =
                "Releasing the last context of the process and making a new one leaves nothing behind.",
            .needs = CLLEAK_NO_CONTEXT, .cycle = cycle);
