#include <clleak/case.h>

/* That makes 4 MiB. Drivers serve objects of up to 1 or 2 MiB from a pool. */
static size_t side = 1024;

static void cycle(const struct clleak_env *env)
{
    cl_mem image = clleak_create_image(
        env, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = side, .image_height = side});
    const size_t origin[3] = {0, side - 1, 0};
    const size_t region[3] = {CLLEAK_ITEMS, 1, 1};
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteImage(env->queue, image, CL_TRUE, origin, region, 0, 0, values, 0, NULL, NULL));
    clleak_touch_image(env->queue, image);
    cl_uint pixels[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadImage(env->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    EXPECT_SEQUENCE(pixels, CLLEAK_ITEMS, env->cycle);
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary =
                "An image that is too large for a driver's pool, and that the device has used, is freed.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES,
            .parameters = {{"side", &side, CLLEAK_ITEMS, 16384, "pixels along each side"}}, .cycle = cycle);
