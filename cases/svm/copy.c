#include <clleak/case.h>

static cl_uint *block;

static void setup(const struct clleak_env *env)
{
    block = clleak_allocate_svm(env);
}

static void cycle(const struct clleak_env *env)
{
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMMemcpy(env->queue, CL_FALSE, block, values, sizeof values, 0, NULL, NULL));
    cl_uint copy[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueSVMMemcpy(env->queue, CL_TRUE, copy, block, sizeof copy, 0, NULL, NULL));
    EXPECT_SEQUENCE(copy, CLLEAK_ITEMS, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary = "Copies into and out of an SVM block leave nothing behind.", .needs = CLLEAK_SVM,
            .setup = setup, .cycle = cycle, .teardown = teardown);
