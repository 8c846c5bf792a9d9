#include <clleak/case.h>

#include "sum_terms.cl.h"

static cl_mem buffer;
static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    kernel = clleak_build_kernel(env, sum_terms_cl, "sum_terms");
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    const cl_uint terms[16] = {[0] = env->cycle, [15] = 1};
    const cl_uint4 more = {.s = {0, 0, 0, 2}};
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof terms, terms));
    CHECK(clSetKernelArg(kernel, 2, sizeof more, &more));
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle + 3);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(
        .summary =
            "The copies of a struct and a vector that are passed by value are freed when they are set again.",
        .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
