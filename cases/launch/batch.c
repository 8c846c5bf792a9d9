#include <clleak/case.h>

#include "add.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static size_t batch = 8;

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, add_cl, "add");
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    clleak_write_buffer(env->queue, buffer, env->cycle);
    clleak_set_arguments(kernel, buffer, 1);
    for (size_t i = 0; i < batch; i++)
        CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    EXPECT_BUFFER(env->queue, buffer, env->cycle + (cl_uint)batch);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "Many launches with one clFinish after them are all freed.", .needs = CLLEAK_COMPILER,
            .parameters = {{"batch", &batch, 1, 100000, "launches before each clFinish"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
