#include <clleak/case.h>

#include "fill.cl.h"

static void cycle(const struct clleak_env *env)
{
    const char *sources[] = {fill_cl, NULL};
    const size_t lengths[] = {sizeof fill_cl - 1, 1};
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(env->context, 2, sources, env->cycle % 2 ? lengths : NULL, &status);
    EXPECT_REFUSED(status, "a null string among the sources");
    EXPECT(!program);
}

CLLEAK_CASE(.summary = "Sources that are refused for a null string after a good one leave nothing behind.",
            .needs = CLLEAK_COMPILER, .cycle = cycle);
