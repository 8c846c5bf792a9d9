#include <clleak/case.h>

enum {
    SIDE = 16
};
static const size_t origin[3] = {0, 0, 0};
static const size_t region[3] = {SIDE, SIDE, 1};
static cl_mem image;
static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    image = clleak_create_image(
        env, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE});
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    cl_mem second = clleak_create_image(
        env, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE});
    cl_mem target = clleak_create_buffer(env->context);
    clleak_write_buffer(env->queue, buffer, env->cycle);
    CHECK(clEnqueueCopyBufferToImage(env->queue, buffer, image, 0, origin, region, 0, NULL, NULL));
    CHECK(clEnqueueCopyImage(env->queue, image, second, origin, origin, region, 0, NULL, NULL));
    CHECK(clEnqueueCopyImageToBuffer(env->queue, second, target, origin, region, 0, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, target, env->cycle);
    CHECK(clReleaseMemObject(target));
    CHECK(clReleaseMemObject(second));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseMemObject(image));
}

CLLEAK_CASE(.summary = "Copies from a buffer to an image, to another image and back leave nothing behind.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .setup = setup, .cycle = cycle, .teardown = teardown);
