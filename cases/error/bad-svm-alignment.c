#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    void *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, CLLEAK_BYTES, 3);
    EXPECT_REFUSED(block ? CL_SUCCESS : CL_INVALID_VALUE, "an alignment that is no power of two");
}

CLLEAK_CASE(.summary = "An SVM block that is refused for its alignment leaves nothing behind.",
            .needs = CLLEAK_SVM, .cycle = cycle);
