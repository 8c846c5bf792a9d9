#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    enum {
        ROWS = 16,
        PITCH = CLLEAK_BYTES / ROWS
    };
    const size_t origin[3] = {0, 0, 0};
    const size_t region[3] = {PITCH, ROWS, 1};
    cl_mem target = clleak_create_buffer(env->context);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteBufferRect(env->queue, buffer, CL_FALSE, origin, origin, region, PITCH, 0, PITCH, 0,
                                   values, 0, NULL, NULL));
    CHECK(clEnqueueCopyBufferRect(env->queue, buffer, target, origin, origin, region, PITCH, 0, PITCH, 0, 0,
                                  NULL, NULL));
    cl_uint copy[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadBufferRect(env->queue, target, CL_TRUE, origin, origin, region, PITCH, 0, PITCH, 0,
                                  copy, 0, NULL, NULL));
    EXPECT_SEQUENCE(copy, CLLEAK_ITEMS, env->cycle);
    CHECK(clReleaseMemObject(target));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Rectangular writes, copies and reads leave nothing behind.", .setup = setup,
            .cycle = cycle, .teardown = teardown);
