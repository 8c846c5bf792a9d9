/* The case of the accuracy benchmark. It is no built-in one, so a cause must be shown and is never presumed.
 */
#include <clleak/case.h>

#include "../tests/faulty_driver/faults.h"
#include "fill.cl.h"

static cl_kernel kernel;
static cl_uint keep_every, keep_from;

static cl_uint number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (cl_uint)strtoul(text, NULL, 10) : 0;
}

static void setup(const struct clleak_env *env)
{
    const char *own_faults = getenv("CLLEAK_FAULTS_OF_HOST");
    faults_parse(own_faults ? own_faults : "");
    keep_every = number_in("CLLEAK_FAULTS_KEEP_EVERY");
    keep_from = number_in("CLLEAK_FAULTS_KEEP_FROM");
    if (number_in("CLLEAK_FAULTS_LAUNCH"))
        kernel = clleak_build_kernel(env, fill_cl, "fill");
}

static void cycle(const struct clleak_env *env)
{
    faults_strike(AT_CREATE);
    cl_mem buffer = clleak_create_buffer(env->context);
    if (kernel) {
        clleak_launch(env->queue, kernel, buffer, env->cycle);
        EXPECT_BUFFER(env->queue, buffer, env->cycle);
    }
    if (keep_every == 0 || env->cycle < keep_from || env->cycle % keep_every != 0)
        CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    if (kernel)
        CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A buffer's life, with the faults that the environment asks for.", .setup = setup,
            .cycle = cycle, .teardown = teardown);
