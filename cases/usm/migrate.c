#include <clleak/case.h>

static void *(*allocate)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *);
static cl_int (*free_block)(cl_context, void *);
static cl_int (*migrate)(cl_command_queue, const void *, size_t, cl_bitfield, cl_uint, const cl_event *,
                         cl_event *);
static void *block;

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clSharedMemAllocINTEL", &allocate);
    clleak_look_up(env, "clMemBlockingFreeINTEL", &free_block);
    clleak_look_up(env, "clEnqueueMigrateMemINTEL", &migrate);
    cl_int status;
    block = allocate(env->context, env->device, NULL, CLLEAK_BYTES, 0, &status);
    CHECK(status);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status = migrate(env->queue, block, CLLEAK_BYTES, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL);
    /* A driver chooses which flags it supports. Intel's for CPUs accepts this one only once for a block. */
    if (status == CL_INVALID_VALUE)
        clleak_skip("the driver refuses to migrate the block to the host");
    CHECK(status);
    CHECK(clFinish(env->queue));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(free_block(env->context, block));
}

CLLEAK_CASE(.summary = "Migrating unified shared memory leaves nothing behind.",
            .extension = "cl_intel_unified_shared_memory", .setup = setup, .cycle = cycle,
            .teardown = teardown);
