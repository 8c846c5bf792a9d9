#include <clleak/case.h>

static cl_uint *block;

static void setup(const struct clleak_env *env)
{
    block = clleak_allocate_svm(env);
}

static void cycle(const struct clleak_env *env)
{
    CHECK(
        clEnqueueSVMMemFill(env->queue, block, &env->cycle, sizeof env->cycle, CLLEAK_BYTES, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(env->queue, CL_TRUE, CL_MAP_READ, block, CLLEAK_BYTES, 0, NULL, NULL));
    for (size_t i = 0; i < CLLEAK_ITEMS; i++)
        EXPECT_DATA(block[i] == env->cycle);
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
}

static void teardown(const struct clleak_env *env)
{
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary = "An SVM fill is freed with the driver's copy of its pattern.", .needs = CLLEAK_SVM,
            .setup = setup, .cycle = cycle, .teardown = teardown);
