#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(env->context, env->device, 0, &status);
    CHECK(status);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    cl_event write;
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &write));
    /* The release flushes the queue, so the command still runs. */
    CHECK(clReleaseCommandQueue(queue));
    cl_uint copy[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, sizeof copy, copy, 1, &write, NULL));
    EXPECT_SEQUENCE(copy, CLLEAK_ITEMS, env->cycle);
    /* Some drivers keep finished commands, and all that they name, until a clFinish or a thousand more. */
    CHECK(clFinish(env->queue));
    CHECK(clReleaseEvent(write));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A queue that is released with a command pending is freed when the command ends.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
