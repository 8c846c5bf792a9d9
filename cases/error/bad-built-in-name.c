#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    clCreateProgramWithBuiltInKernels(env->context, 1, &env->device, "no_such_kernel", &status);
    EXPECT_REFUSED(status, "a built-in kernel that does not exist");
}

CLLEAK_CASE(.summary = "A program that is refused for the name of its built-in kernel leaves nothing behind.",
            .needs = CLLEAK_BUILT_IN_KERNELS, .cycle = cycle);
