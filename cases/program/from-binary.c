#include <clleak/case.h>
#include <stdbool.h>

#include "fill.cl.h"

static unsigned char *binary;
static size_t binary_size;
static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    binary = clleak_build_binary(env, fill_cl, &binary_size);
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    const unsigned char *image = binary;
    cl_int status;
    cl_program program =
        clCreateProgramWithBinary(env->context, 1, &env->device, &binary_size, &image, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &env->device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "fill", &status);
    CHECK(status);
    bool program_goes_first = env->cycle % 2;
    if (program_goes_first)
        CHECK(clReleaseProgram(program));
    clleak_launch(env->queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    /* Some drivers keep finished commands, and all that they name, until a clFinish or a thousand more. */
    CHECK(clFinish(env->queue));
    CHECK(clReleaseKernel(kernel));
    if (!program_goes_first)
        CHECK(clReleaseProgram(program));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    free(binary);
}

CLLEAK_CASE(
        .summary =
            "A program that is loaded from a binary is freed, whether it or its kernel is released first.",
        .needs = CLLEAK_COMPILER, .pace = CLLEAK_SLOW, .setup = setup, .cycle = cycle, .teardown = teardown);
