#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status = CL_SUCCESS;
    cl_mem empty = clCreateBuffer(env->context, CL_MEM_READ_WRITE, 0, NULL, &status);
    EXPECT_REFUSED(status, "a buffer of 0 bytes");
    cl_mem copy = clCreateBuffer(env->context, CL_MEM_COPY_HOST_PTR, CLLEAK_BYTES, NULL, &status);
    EXPECT_REFUSED(status, "CL_MEM_COPY_HOST_PTR without a pointer");
    const cl_buffer_region too_long = {0, 2 * (size_t)CLLEAK_BYTES};
    cl_mem part =
        clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &too_long, &status);
    EXPECT_REFUSED(status, "a sub-buffer that is longer than its parent");
    EXPECT(!empty && !copy && !part);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Buffers that are refused for their size or flags leave nothing behind.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
