#include <clleak/case.h>

static size_t size = 4096;

static void cycle(const struct clleak_env *env)
{
    cl_uint *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, size, 0);
    EXPECT(block != NULL);
    clleak_touch_svm(env->queue, block, size);
    clSVMFree(env->context, block);
}

CLLEAK_CASE(.summary = "An SVM block that is allocated, used and freed leaves nothing behind.",
            .needs = CLLEAK_SVM, .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}},
            .cycle = cycle);
