#include <clleak/case.h>

struct arguments {
    cl_uint *result;
    cl_uint value;
};

static void CL_CALLBACK store(void *copy)
{
    const struct arguments *arguments = copy;
    *arguments->result = arguments->value;
}

static void cycle(const struct clleak_env *env)
{
    cl_uint result = 0;
    struct arguments arguments = {&result, env->cycle};
    CHECK(
        clEnqueueNativeKernel(env->queue, store, &arguments, sizeof arguments, 0, NULL, NULL, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    EXPECT_DATA(result == env->cycle);
}

CLLEAK_CASE(.summary = "A native kernel keeps no copy of its arguments once it has run.",
            .needs = CLLEAK_NATIVE_KERNELS, .cycle = cycle);
