#include <clleak/case.h>
#include <unistd.h>

#include "add_stamp.cl.h"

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
    cl_build_status outcome = CL_BUILD_NONE;
    CHECK(
        clGetProgramBuildInfo(program, env->device, CL_PROGRAM_BUILD_STATUS, sizeof outcome, &outcome, NULL));
    EXPECT(outcome == CL_BUILD_SUCCESS);
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "Building new source each time fills at most a cache of bounded size.",
            .needs = CLLEAK_COMPILER, .pace = CLLEAK_VERY_SLOW, .cycle = cycle);
