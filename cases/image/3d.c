#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE3D, .image_width = 8, .image_height = 8, .image_depth = 4};
    cl_int status;
    cl_mem image = clCreateImage(env->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape,
                                 values, &status);
    CHECK(status);
    const size_t origin[3] = {0, 0, 0};
    const size_t region[3] = {8, 8, 4};
    cl_uint pixels[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadImage(env->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    EXPECT_SEQUENCE(pixels, CLLEAK_ITEMS, env->cycle);
    clleak_touch_image(env->queue, image);
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary = "A 3D image that starts as a copy of host memory is freed.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .cycle = cycle);
