#include <clleak/case.h>

#include "fill.cl.h"

static void cycle(const struct clleak_env *env)
{
    const char *source = fill_cl;
    cl_int status;
    cl_program program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size));
    EXPECT(size >= sizeof fill_cl);
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "A program that is created from source and never built is freed.",
            .needs = CLLEAK_COMPILER, .cycle = cycle);
