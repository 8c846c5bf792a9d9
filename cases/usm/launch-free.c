#include <clleak/case.h>

#include "fill.cl.h"

static void *(*allocate)(cl_context, cl_device_id, const cl_ulong *, size_t, cl_uint, cl_int *);
static cl_int (*free_block)(cl_context, void *);
static cl_int (*set_pointer)(cl_kernel, cl_uint, const void *);
static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clSharedMemAllocINTEL", &allocate);
    clleak_look_up(env, "clMemBlockingFreeINTEL", &free_block);
    clleak_look_up(env, "clSetKernelArgMemPointerINTEL", &set_pointer);
    kernel = clleak_build_kernel(env, fill_cl, "fill");
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    cl_int status;
    cl_uint *block = allocate(env->context, env->device, NULL, CLLEAK_BYTES, 0, &status);
    CHECK(status);
    CHECK(set_pointer(kernel, 0, block));
    CHECK(clSetKernelArg(kernel, 1, sizeof env->cycle, &env->cycle));
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    EXPECT_SEQUENCE(block, CLLEAK_ITEMS, env->cycle);
    CHECK(free_block(env->context, block));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "Unified shared memory that a kernel has used is freed whole.",
            .needs = CLLEAK_COMPILER, .extension = "cl_intel_unified_shared_memory", .setup = setup,
            .cycle = cycle, .teardown = teardown);
