#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_int status = CL_SUCCESS;
    EXPECT(!clCreateBuffer(env->context, CL_MEM_READ_WRITE, 0, NULL, &status));
    EXPECT(status != CL_SUCCESS);
    EXPECT(!clCreateBuffer(env->context, CL_MEM_COPY_HOST_PTR, CLLEAK_BYTES, NULL, NULL));
    const cl_buffer_region too_long = {0, 2 * (size_t)CLLEAK_BYTES};
    EXPECT(!clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &too_long, NULL));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Buffers that are refused for their size or flags leave nothing behind.",
            .setup = setup, .cycle = cycle, .teardown = teardown);
