#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(env->context, env->device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    CHECK(status);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    cl_event write;
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &write));
    cl_uint copy[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof copy, copy, 1, &write, NULL));
    CHECK(clFinish(queue));
    EXPECT_SEQUENCE(copy, CLLEAK_ITEMS, env->cycle);
    CHECK(clReleaseEvent(write));
    CHECK(clReleaseCommandQueue(queue));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "An out-of-order queue is freed with the commands that were ordered by events.",
            .needs = CLLEAK_OUT_OF_ORDER, .setup = setup, .cycle = cycle, .teardown = teardown);
