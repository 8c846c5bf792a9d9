#include <clleak/case.h>

static char name[4096];

static void setup(const struct clleak_env *env)
{
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_BUILT_IN_KERNELS, sizeof name - 1, name, NULL));
    name[strcspn(name, ";")] = '\0';
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_program program = clCreateProgramWithBuiltInKernels(env->context, 1, &env->device, name, &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "A program of a built-in kernel leaves nothing behind.",
            .needs = CLLEAK_BUILT_IN_KERNELS, .setup = setup, .cycle = cycle);
