#include <clleak/case.h>

static size_t size = 4096;

static void cycle(const struct clleak_env *env)
{
    cl_uint *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, size, 0);
    EXPECT(block != NULL);
    clleak_touch_svm(env->queue, block, size);
    /* The mistake: the block is not freed. */
}

CLLEAK_CASE(.summary = "An SVM block that is never freed keeps its memory.", .needs = CLLEAK_SVM,
            .twin = "svm/alloc-free", .fix = "call clSVMFree on the block once no command uses it",
            .parameters = {{"size", &size, 4, 16 << 20, "bytes in the buffer"}}, .cycle = cycle);
