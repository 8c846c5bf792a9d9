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
        clCreateCommandQueue(env->context, env->device, CL_QUEUE_PROFILING_ENABLE, &status);
    CHECK(status);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    cl_event write;
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &write));
    CHECK(clWaitForEvents(1, &write));
    cl_ulong end;
    CHECK(clGetEventProfilingInfo(write, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    CHECK(clReleaseEvent(write));
    EXPECT_BUFFER(queue, buffer, env->cycle);
    CHECK(clReleaseCommandQueue(queue));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A profiling queue is freed with its timers.", .setup = setup, .cycle = cycle,
            .teardown = teardown);
