#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    cl_event write;
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &write));
    CHECK(clWaitForEvents(1, &write));
    cl_int state = CL_QUEUED;
    CHECK(clGetEventInfo(write, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    EXPECT(state == CL_COMPLETE);
    CHECK(clReleaseEvent(write));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "An event that is waited for, asked for its status and released is freed.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
