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
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof env->cycle, &env->cycle));
    cl_event launch;
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, &launch));
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 1, &launch, NULL));
    EXPECT_SEQUENCE(values, items, env->cycle);
    /* The mistake: the event is not released. */
    CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
    free(values);
}

CLLEAK_CASE(.summary = "A launch's event that is never released stays in memory.", .needs = CLLEAK_COMPILER,
            .twin = "launch/read-release",
            .fix = "call clReleaseEvent on the event once it has been waited for",
            .parameters = {{"size", &size, 4, 16 << 20, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
