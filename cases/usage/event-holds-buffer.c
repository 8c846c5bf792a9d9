#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static size_t size = 1500000;
static cl_uint *values;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    values = clleak_allocate(size);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = size / sizeof *values;
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_WRITE_ONLY, size, NULL, &status);
    CHECK(status);
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    cl_event read;
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, &read));
    EXPECT_SEQUENCE(values, items, env->cycle);
    /* The mistake: the buffer is released, but the event that names it is not. */
    CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    free(values);
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A read's event that is never released may keep its released 1.5 MB buffer alive.",
            .needs = CLLEAK_COMPILER, .twin = "launch/read-release",
            .fix = "call clReleaseEvent on the read's event, or pass NULL for it",
            .parameters = {{"size", &size, 4, 16 << 20, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
