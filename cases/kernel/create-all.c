#include <clleak/case.h>

#include "add.cl.h"
#include "fill.cl.h"

static cl_mem buffer;
static cl_program program;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    char source[sizeof fill_cl + sizeof add_cl];
    snprintf(source, sizeof source, "%s%s", fill_cl, add_cl);
    program = clleak_build_program(env, source);
}

static void cycle(const struct clleak_env *env)
{
    cl_kernel kernels[2];
    cl_uint count = 0;
    CHECK(clCreateKernelsInProgram(program, 2, kernels, &count));
    EXPECT(count == 2);
    /* They come in no fixed order. */
    char name[8];
    CHECK(clGetKernelInfo(kernels[0], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
    int fill = strcmp(name, "fill") == 0 ? 0 : 1;
    clleak_launch(env->queue, kernels[fill], buffer, env->cycle);
    clleak_launch(env->queue, kernels[1 - fill], buffer, 1);
    EXPECT_BUFFER(env->queue, buffer, env->cycle + 1);
    CHECK(clReleaseKernel(kernels[0]));
    CHECK(clReleaseKernel(kernels[1]));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "The kernels that clCreateKernelsInProgram makes are freed.", .needs = CLLEAK_COMPILER,
            .setup = setup, .cycle = cycle, .teardown = teardown);
