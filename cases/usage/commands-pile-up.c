#include <clleak/case.h>

static cl_mem buffer;
static cl_event gate;
static cl_uint values[CLLEAK_ITEMS];

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    clleak_write_sequence(values, CLLEAK_ITEMS, 1);
    cl_int status;
    gate = clCreateUserEvent(env->context, &status);
    CHECK(status);
}

static void cycle(const struct clleak_env *env)
{
    /* The mistake: nothing completes the gate or waits for the queue. */
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values,
                               env->cycle == 1 ? 1 : 0, env->cycle == 1 ? &gate : NULL, NULL));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_BUFFER(env->queue, buffer, 1);
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Commands behind one that cannot finish stay in memory, though no event is kept.",
            .twin = "event/user-complete",
            .fix = "complete the user event with clSetUserEventStatus, and wait with clFinish",
            .setup = setup, .cycle = cycle, .teardown = teardown);
