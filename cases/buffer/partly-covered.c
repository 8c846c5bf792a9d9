#include <clleak/case.h>

enum {
    PLACES = 5
};

/* From the start of one place for a sub-buffer to that of the next. */
static size_t stride;

static void setup(const struct clleak_env *env)
{
    cl_uint bits;
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL));
    stride = bits / 8 > CLLEAK_BYTES ? bits / 8 : CLLEAK_BYTES;
}

static cl_mem part_at(cl_mem whole, size_t place)
{
    const cl_buffer_region region = {place * stride, CLLEAK_BYTES};
    cl_int status;
    cl_mem part = clCreateSubBuffer(whole, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK(status);
    return part;
}

static void copy_within(cl_command_queue queue, cl_mem whole, size_t from, size_t to)
{
    CHECK(clEnqueueCopyBuffer(queue, whole, whole, from * stride, to * stride, CLLEAK_BYTES, 0, NULL, NULL));
}

/* A driver that tracks each sub-buffer's data must also account for the gaps before, between and after them.
 */
static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem whole = clCreateBuffer(env->context, CL_MEM_READ_WRITE, PLACES * stride, NULL, &status);
    CHECK(status);
    cl_mem first = part_at(whole, 1);
    cl_mem second = part_at(whole, 3);
    clleak_write_buffer(env->queue, first, env->cycle);
    copy_within(env->queue, whole, 1, 3);
    EXPECT_BUFFER(env->queue, second, env->cycle);
    clleak_write_buffer(env->queue, second, env->cycle + 1);
    copy_within(env->queue, whole, 3, 0);
    EXPECT_BUFFER(env->queue, whole, env->cycle + 1);
    CHECK(clFinish(env->queue));
    CHECK(clReleaseMemObject(first));
    CHECK(clReleaseMemObject(second));
    CHECK(clReleaseMemObject(whole));
}

CLLEAK_CASE(.summary = "A buffer that is used in turn with sub-buffers that cover only part of it is freed.",
            .setup = setup, .cycle = cycle);
