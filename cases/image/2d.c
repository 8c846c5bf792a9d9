#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
    cl_int status;
    cl_mem image = clCreateImage(env->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    CHECK(status);
    const size_t origin[3] = {0, 0, 0};
    const size_t region[3] = {16, 16, 1};
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteImage(env->queue, image, CL_TRUE, origin, region, 0, 0, values, 0, NULL, NULL));
    cl_uint pixels[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadImage(env->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    EXPECT_SEQUENCE(pixels, CLLEAK_ITEMS, env->cycle);
    clleak_touch_image(env->queue, image);
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary = "A 2D image that is written, read and released is freed.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .cycle = cycle);
