#include <clleak/case.h>
#include <unistd.h>

#include "add_stamp.cl.h"

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    /* The process id keeps it new to a kernel cache on disk, too. */
    cl_uint stamp = (cl_uint)getpid() * 1000003U + env->cycle;
    char text[sizeof add_stamp_cl + 32];
    snprintf(text, sizeof text, "#define STAMP %uU\n%s", stamp, add_stamp_cl);
    const char *source = text;
    cl_int status;
    cl_program program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &env->device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add_stamp", &status);
    CHECK(status);
    clleak_write_buffer(env->queue, buffer, 0);
    clleak_launch(env->queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle + stamp);
    /* Some drivers keep finished commands, and all that they name, until a clFinish or a thousand more. */
    CHECK(clFinish(env->queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary =
                "Building and launching new source each time leaves no code loaded beyond a bounded cache.",
            .needs = CLLEAK_COMPILER, .pace = CLLEAK_VERY_SLOW, .setup = setup, .cycle = cycle,
            .teardown = teardown);
