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
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL));
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(env->queue, 0, NULL, &marker));
    cl_event barrier;
    CHECK(clEnqueueBarrierWithWaitList(env->queue, 1, &marker, &barrier));
    CHECK(clWaitForEvents(1, &barrier));
    CHECK(clReleaseEvent(marker));
    CHECK(clReleaseEvent(barrier));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Markers and barriers, with and without a wait list, are freed with their events.",
            .needs = CLLEAK_OPENCL_1_2, .setup = setup, .cycle = cycle, .teardown = teardown);
