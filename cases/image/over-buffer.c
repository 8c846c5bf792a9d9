#include <clleak/case.h>

static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    /* The image has no memory of its own, and PoCL 3.1 refuses to copy within such an image. */
    clleak_touch_buffer(env->queue, buffer, CLLEAK_BYTES);
}

static void cycle(const struct clleak_env *env)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = CLLEAK_ITEMS, .buffer = buffer};
    cl_int status;
    cl_mem image = clCreateImage(env->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    CHECK(status);
    size_t width = 0;
    CHECK(clGetImageInfo(image, CL_IMAGE_WIDTH, sizeof width, &width, NULL));
    EXPECT(width == CLLEAK_ITEMS);
    CHECK(clReleaseMemObject(image));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A 1D image over a long-lived buffer is freed when it is released.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .setup = setup, .cycle = cycle, .teardown = teardown);
