#include <clleak/case.h>

#include "fill.cl.h"

static cl_program program;
static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    program = clleak_build_program(env, fill_cl);
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, "fill", &status);
    CHECK(status);
    clleak_launch(env->queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseKernel(kernel));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "A kernel that is created, launched and released is freed.", .needs = CLLEAK_COMPILER,
            .setup = setup, .cycle = cycle, .teardown = teardown);
