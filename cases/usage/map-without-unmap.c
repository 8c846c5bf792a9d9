#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    clleak_write_buffer(env->queue, buffer, 1);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_uint *mapped =
        clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_READ, 0, CLLEAK_BYTES, 0, NULL, NULL, &status);
    CHECK(status);
    EXPECT_SEQUENCE(mapped, CLLEAK_ITEMS, 1);
    /* The mistake: the map is not undone. */
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A map that is never unmapped stays on the books of its buffer.",
            .twin = "buffer/map-unmap",
            .fix = "call clEnqueueUnmapMemObject on each pointer that a map returns", .setup = setup,
            .cycle = cycle, .teardown = teardown);
