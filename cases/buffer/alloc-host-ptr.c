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
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &status);
    CHECK(status);
    cl_uint *mapped =
        clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
    CHECK(status);
    clleak_write_sequence(mapped, items, env->cycle);
    CHECK(clEnqueueUnmapMemObject(env->queue, buffer, mapped, 0, NULL, NULL));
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

CLLEAK_CASE(.summary = "A buffer in host memory that the driver allocates, written through a map, is freed.",
            .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
