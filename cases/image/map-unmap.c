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
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteImage(env->queue, image, CL_TRUE, origin, region, 0, 0, values, 0, NULL, NULL));
    size_t row_pitch;
    cl_int status;
    cl_uint *mapped = clEnqueueMapImage(env->queue, image, CL_TRUE, CL_MAP_READ, origin, region, &row_pitch,
                                        NULL, 0, NULL, NULL, &status);
    CHECK(status);
    for (cl_uint row = 0; row < SIDE; row++)
        EXPECT_SEQUENCE(mapped + row * row_pitch / sizeof *mapped, SIDE, env->cycle + row * SIDE);
    CHECK(clEnqueueUnmapMemObject(env->queue, image, mapped, 0, NULL, NULL));
    clleak_touch_image(env->queue, image);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary = "A map of a long-lived image is forgotten once it is unmapped.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .setup = setup, .cycle = cycle, .teardown = teardown);
