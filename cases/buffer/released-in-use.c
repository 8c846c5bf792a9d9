#include <clleak/case.h>

#include "fill.cl.h"

static size_t size = 4096;
static cl_uint *values;
static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    values = clleak_allocate(size);
    kernel = clleak_build_kernel(env, fill_cl, "fill");
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = size / sizeof *values;
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_WRITE_ONLY, size, NULL, &status);
    CHECK(status);
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_FALSE, 0, size, values, 0, NULL, NULL));
    /* Released before the wait, so the runtime has to put off the free. */
    CHECK(clReleaseMemObject(buffer));
    CHECK(clFinish(env->queue));
    EXPECT_SEQUENCE(values, items, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
    free(values);
}

CLLEAK_CASE(.summary = "A buffer that is released while commands still use it is freed when they end.",
            .needs = CLLEAK_COMPILER, .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}},
            .setup = setup, .cycle = cycle, .teardown = teardown);
