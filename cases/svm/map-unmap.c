#include <clleak/case.h>

static cl_uint *block;

static void setup(const struct clleak_env *env)
{
    block = clleak_allocate_svm(env);
}

static void cycle(const struct clleak_env *env)
{
    CHECK(clEnqueueSVMMap(env->queue, CL_TRUE, CL_MAP_WRITE, block, CLLEAK_BYTES, 0, NULL, NULL));
    clleak_write_sequence(block, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(env->queue, CL_TRUE, CL_MAP_READ, block, CLLEAK_BYTES, 0, NULL, NULL));
    EXPECT_SEQUENCE(block, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    clleak_touch_svm(env->queue, block, CLLEAK_BYTES);
}

static void teardown(const struct clleak_env *env)
{
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary = "Maps of a long-lived SVM block are forgotten once they are unmapped.",
            .needs = CLLEAK_SVM, .setup = setup, .cycle = cycle, .teardown = teardown);
