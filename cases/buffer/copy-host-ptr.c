#include <clleak/case.h>

static size_t size = 4096;
static cl_uint *values;

static void setup(const struct clleak_env *env)
{
    values = clleak_allocate(size);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = size / sizeof *values;
    clleak_write_sequence(values, items, env->cycle);
    cl_mem_flags placement = env->cycle % 2 ? 0 : CL_MEM_ALLOC_HOST_PTR;
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_COPY_HOST_PTR | placement, size, values, &status);
    CHECK(status);
    memset(values, 0, size);
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
    EXPECT_SEQUENCE(values, items, env->cycle);
    clleak_touch_buffer(env->queue, buffer, size);
    CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    free(values);
}

CLLEAK_CASE(.summary = "A buffer that starts as a copy of host memory is freed with any staging copy.",
            .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
