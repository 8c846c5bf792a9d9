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
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_READ_WRITE, size, NULL, &status);
    CHECK(status);
    clleak_write_sequence(values, items, env->cycle);
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
    memset(values, 0, size);
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
    EXPECT_SEQUENCE(values, items, env->cycle);
    /* The mistake: the buffer is not released. */
}

static void teardown(const struct clleak_env *env)
{
    free(values);
}

CLLEAK_CASE(.summary = "A buffer that is never released keeps its memory.", .twin = "buffer/create-release",
            .fix = "call clReleaseMemObject on the buffer after its last use",
            .parameters = {{"size", &size, 4, 16 << 20, "bytes in the buffer"}}, .setup = setup,
            .cycle = cycle, .teardown = teardown);
