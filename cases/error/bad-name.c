#include <clleak/case.h>

#include "fill.cl.h"

static cl_program program;

static void setup(const struct clleak_env *env)
{
    program = clleak_build_program(env, fill_cl);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "no_such_kernel", &status);
    EXPECT_REFUSED(status, "the name of a kernel that the program lacks");
    EXPECT(!kernel);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "Asking for a kernel that the program does not have leaves nothing behind.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
