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
    clleak_write_buffer(queue, buffer, env->cycle);
    EXPECT_BUFFER(queue, buffer, env->cycle);
    /* The mistake: the queue is not released. */
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A queue that is never released stays, with any thread that serves it.",
            .twin = "queue/create-release",
            .fix = "call clReleaseCommandQueue on the queue, or create it once outside the loop",
            .setup = setup, .cycle = cycle, .teardown = teardown);
