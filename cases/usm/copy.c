#include <clleak/case.h>

static void *(*allocate)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *);
static cl_int (*free_block)(cl_context, void *);
static cl_int (*copy)(cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint, const cl_event *,
                      cl_event *);
static void *block;

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clDeviceMemAllocINTEL", &allocate);
    clleak_look_up(env, "clMemBlockingFreeINTEL", &free_block);
    clleak_look_up(env, "clEnqueueMemcpyINTEL", &copy);
    cl_int status;
    block = allocate(env->context, env->device, NULL, CLLEAK_BYTES, 0, &status);
    CHECK(status);
}

static void cycle(const struct clleak_env *env)
{
    cl_uint written[CLLEAK_ITEMS];
    cl_uint returned[CLLEAK_ITEMS] = {0};
    clleak_write_sequence(written, CLLEAK_ITEMS, env->cycle);
    CHECK(copy(env->queue, CL_FALSE, block, written, sizeof written, 0, NULL, NULL));
    CHECK(copy(env->queue, CL_TRUE, returned, block, sizeof returned, 0, NULL, NULL));
    EXPECT_SEQUENCE(returned, CLLEAK_ITEMS, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(free_block(env->context, block));
}

CLLEAK_CASE(.summary = "Copying to and from unified shared memory leaves nothing behind.",
            .extension = "cl_intel_unified_shared_memory", .setup = setup, .cycle = cycle,
            .teardown = teardown);
