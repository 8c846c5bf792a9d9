#include <clleak/case.h>

#include "vector_sum.cl.h"

static void cycle(const struct clleak_env *env)
{
    const char *source = vector_sum_cl;
    cl_int status;
    cl_program program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &env->device, "", NULL, NULL));
    cl_build_status outcome = CL_BUILD_NONE;
    CHECK(
        clGetProgramBuildInfo(program, env->device, CL_PROGRAM_BUILD_STATUS, sizeof outcome, &outcome, NULL));
    EXPECT(outcome == CL_BUILD_SUCCESS);
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "Building the same source again and again keeps nothing of the earlier builds.",
            .needs = CLLEAK_COMPILER, .pace = CLLEAK_SLOW, .cycle = cycle);
