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
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_USE_HOST_PTR, size, values, &status);
    CHECK(status);
    cl_uint *mapped =
        clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, &status);
    CHECK(status);
    EXPECT_SEQUENCE(mapped, items, env->cycle);
    CHECK(clEnqueueUnmapMemObject(env->queue, buffer, mapped, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    free(values);
}

CLLEAK_CASE(.summary = "A buffer over the program's own memory is freed with any shadow copy.",
            .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
