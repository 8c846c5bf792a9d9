#include "bare.h"

void clleak_fail(const char *file, int line, cl_int status, const char *what)
{
    fprintf(stderr, "%s:%d: %s (%d)\n", file, line, what, status);
    _Exit(3);
}

void clleak_skip(const char *reason)
{
    fprintf(stderr, "skipped: %s\n", reason);
    _Exit(77);
}

struct clleak_env bare_set_up(void)
{
    struct clleak_env env = {.scratch_folder = "."};
    clleak_no_execute = getenv("CLLEAK_NO_EXECUTE") != NULL;
    CHECK(clGetPlatformIDs(1, &env.platform, NULL));
    CHECK(clGetDeviceIDs(env.platform, CL_DEVICE_TYPE_ALL, 1, &env.device, NULL));
    if (!(clleak_case.needs & CLLEAK_NO_CONTEXT)) {
        cl_int status;
        env.context = clCreateContext(NULL, 1, &env.device, NULL, NULL, &status);
        CHECK(status);
        env.queue = clleak_create_queue(&env, 0);
    }
    if (clleak_case.setup)
        clleak_case.setup(&env);
    return env;
}

void bare_cycle(struct clleak_env *env, long count)
{
    for (long i = 0; i < count; i++) {
        env->cycle++;
        clleak_case.cycle(env);
    }
}

void bare_tear_down(const struct clleak_env *env)
{
    if (clleak_case.teardown)
        clleak_case.teardown(env);
    if (!env->context)
        return;
    CHECK(clReleaseCommandQueue(env->queue));
    CHECK(clReleaseContext(env->context));
}
