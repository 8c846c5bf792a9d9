#include <clleak/case.h>

#include "link_callee.cl.h"
#include "link_caller.cl.h"

static cl_mem buffer;

static cl_program compile(const struct clleak_env *env, const char *source)
{
    cl_int status;
    cl_program part = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clCompileProgram(part, 1, &env->device, "", 0, NULL, NULL, NULL, NULL));
    return part;
}

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_program parts[] = {compile(env, link_caller_cl), compile(env, link_callee_cl)};
    cl_int status;
    cl_program program = clLinkProgram(env->context, 1, &env->device, "", 2, parts, NULL, NULL, &status);
    CHECK(status);
    CHECK(clReleaseProgram(parts[0]));
    CHECK(clReleaseProgram(parts[1]));
    cl_kernel kernel = clCreateKernel(program, "fill", &status);
    CHECK(status);
    clleak_launch(env->queue, kernel, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    /* Some drivers keep finished commands, and all that they name, until a clFinish or a thousand more. */
    CHECK(clFinish(env->queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Two programs that are compiled apart and linked are freed, and so is the result.",
            .needs = CLLEAK_COMPILER | CLLEAK_LINKER, .pace = CLLEAK_VERY_SLOW, .setup = setup,
            .cycle = cycle, .teardown = teardown);
