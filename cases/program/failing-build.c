#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    const char *source = "kernel void broken(global uint *values) { values[0] = undeclared; }";
    cl_int status;
    cl_program program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    EXPECT(clBuildProgram(program, 1, &env->device, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    size_t log_size;
    CHECK(clGetProgramBuildInfo(program, env->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &log_size));
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "A build that fails is freed with its log.", .needs = CLLEAK_COMPILER,
            .pace = CLLEAK_VERY_SLOW, .cycle = cycle);
