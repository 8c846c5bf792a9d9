#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_event gate = clCreateUserEvent(env->context, &status);
    CHECK(status);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values, 1, &gate, NULL));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseEvent(gate));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A user event that holds a command back and is then completed is freed.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
