#include <clleak/case.h>

/* Drivers serve blocks of up to 1 or 2 MiB from a pool. */
static size_t size = 4 << 20;

static void cycle(const struct clleak_env *env)
{
    cl_uint *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, size, 0);
    EXPECT(block != NULL);
    clleak_touch_svm(env->queue, block, size);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMMemcpy(env->queue, CL_TRUE, block, values, sizeof values, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(env->queue, CL_TRUE, CL_MAP_READ, block, CLLEAK_BYTES, 0, NULL, NULL));
    EXPECT_SEQUENCE(block, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary =
                "An SVM block that is too large for a driver's pool, and that the device has used, is freed.",
            .needs = CLLEAK_SVM, .parameters = {{"size", &size, CLLEAK_BYTES, 1 << 30, "bytes in the block"}},
            .cycle = cycle);
