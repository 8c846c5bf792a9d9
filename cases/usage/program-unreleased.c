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
    /* The mistake: the program is not released. */
}

CLLEAK_CASE(.summary = "A program that is never released stays, with its source.", .needs = CLLEAK_COMPILER,
            .twin = "program/never-built",
            .fix = "call clReleaseProgram on the program once its kernels exist", .cycle = cycle);
