#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    cl_uint *block = clleak_allocate_svm(env);
    CHECK(clSetKernelArgSVMPointer(kernel, 0, block));
    CHECK(clSetKernelArg(kernel, 1, sizeof env->cycle, &env->cycle));
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clEnqueueSVMMap(env->queue, CL_TRUE, CL_MAP_READ, block, CLLEAK_BYTES, 0, NULL, NULL));
    EXPECT_SEQUENCE(block, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueSVMUnmap(env->queue, block, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    clSVMFree(env->context, block);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "An SVM block that was a kernel's argument is freed.",
            .needs = CLLEAK_COMPILER | CLLEAK_SVM, .setup = setup, .cycle = cycle, .teardown = teardown);
