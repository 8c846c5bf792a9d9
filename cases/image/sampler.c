#include <clleak/case.h>

#include "sample_row.cl.h"

static cl_mem buffer;
static cl_mem image;
static cl_kernel kernel;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    image = clleak_create_image(
        env,
        (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = CLLEAK_ITEMS, .image_height = 1});
    kernel = clleak_build_kernel(env, sample_row_cl, "sample_row");
}

static void cycle(const struct clleak_env *env)
{
    const size_t origin[3] = {0, 0, 0};
    const size_t region[3] = {CLLEAK_ITEMS, 1, 1};
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteImage(env->queue, image, CL_TRUE, origin, region, 0, 0, values, 0, NULL, NULL));
    cl_int status;
    cl_sampler sampler =
        clCreateSampler(env->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status);
    CHECK(status);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof image, &image));
    CHECK(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, region, NULL, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseSampler(sampler));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A sampler that a kernel has read an image through is freed.",
            .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .setup = setup, .cycle = cycle,
            .teardown = teardown);
