#include <clleak/case.h>

static void *(*allocate_on_device)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *);
static cl_int (*free_block)(cl_context, void *);

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clDeviceMemAllocINTEL", &allocate_on_device);
    clleak_look_up(env, "clMemFreeINTEL", &free_block);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    void *on_device = allocate_on_device(env->context, env->device, NULL, CLLEAK_BYTES, 0, &status);
    CHECK(status);
    CHECK(free_block(env->context, on_device));
}

CLLEAK_CASE(.summary =
                "Unified shared memory that is allocated on the device and freed leaves nothing behind.",
            .extension = "cl_intel_unified_shared_memory", .setup = setup, .cycle = cycle);
