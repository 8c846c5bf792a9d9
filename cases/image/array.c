#include <clleak/case.h>

enum {
    LAYERS = 3
};

static void use_last_layer(const struct clleak_env *env, cl_image_desc shape, const size_t *origin,
                           const size_t *region)
{
    cl_mem image = clleak_create_image(env, shape);
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    CHECK(clEnqueueWriteImage(env->queue, image, CL_TRUE, origin, region, 0, 0, values, 0, NULL, NULL));
    cl_uint pixels[CLLEAK_ITEMS] = {0};
    CHECK(clEnqueueReadImage(env->queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    EXPECT_SEQUENCE(pixels, CLLEAK_ITEMS, env->cycle);
    clleak_touch_image(env->queue, image);
    CHECK(clReleaseMemObject(image));
}

static void cycle(const struct clleak_env *env)
{
    use_last_layer(env,
                   (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                   .image_width = CLLEAK_ITEMS,
                                   .image_array_size = LAYERS},
                   (size_t[]){0, LAYERS - 1, 0}, (size_t[]){CLLEAK_ITEMS, 1, 1});
    use_last_layer(env,
                   (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                   .image_width = 16,
                                   .image_height = 16,
                                   .image_array_size = LAYERS},
                   (size_t[]){0, 0, LAYERS - 1}, (size_t[]){16, 16, 1});
}

CLLEAK_CASE(.summary = "1D and 2D image arrays, written a layer at a time, are freed.",
            .needs = CLLEAK_OPENCL_1_2 | CLLEAK_IMAGES, .cycle = cycle);
