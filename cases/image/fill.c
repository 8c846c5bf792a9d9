#include <clleak/case.h>

enum {
    SIDE = 16
};
static const size_t origin[3] = {0, 0, 0};
static const size_t region[3] = {SIDE, SIDE, 1};
static cl_mem image;

static void setup(const struct clleak_env *env)
{
    image = clleak_create_image(
        env, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE});
}

static void cycle(const struct clleak_env *env)
{
    const cl_uchar shade = (cl_uchar)env->cycle;
    const cl_uint colour[4] = {shade, shade, shade, shade};
    CHECK(clEnqueueFillImage(env->queue, image, colour, origin, region, 0, NULL, NULL));
    cl_uint pixels[CLLEAK_ITEMS];
    CHECK(clEnqueueReadImage(env->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    for (size_t i = 0; i < CLLEAK_ITEMS; i++)
        EXPECT_DATA(pixels[i] == shade * 0x01010101U);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary = "An image fill is freed with the driver's copy of its colour.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .setup = setup, .cycle = cycle, .teardown = teardown);
