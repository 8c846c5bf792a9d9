#include <clleak/case.h>

static cl_mem source, target;

static void setup(const struct clleak_env *env)
{
    source = clleak_create_buffer(env->context);
    target = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_event event;
    EXPECT_REFUSED(clEnqueueCopyBuffer(env->queue, source, target, 0, 0, CLLEAK_BYTES, 1, NULL, &event),
                   "a null wait list with a count of 1");
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(source));
    CHECK(clReleaseMemObject(target));
}

CLLEAK_CASE(.summary =
                "A copy that asks for an event and is refused for its wait list leaves neither behind.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
