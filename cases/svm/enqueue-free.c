#include <clleak/case.h>

static size_t size = 4096;

static void cycle(const struct clleak_env *env)
{
    void *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, size, 0);
    EXPECT(block != NULL);
    CHECK(clEnqueueSVMFree(env->queue, 1, &block, NULL, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
}

CLLEAK_CASE(.summary = "An SVM block that is freed by a command leaves nothing behind.", .needs = CLLEAK_SVM,
            .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}}, .cycle = cycle);
