#include <clleak/case.h>

#include "fill.cl.h"

static cl_kernel kernel;
static size_t size = 1500000;
static cl_uint *values;
static cl_mem buffer;
static char path[4096];

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, fill_cl, "fill");
    cl_int status;
    buffer = clCreateBuffer(env->context, CL_MEM_WRITE_ONLY, size, NULL, &status);
    CHECK(status);
    values = clleak_allocate(size);
    snprintf(path, sizeof path, "%s/frame.bin", env->scratch_folder);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = size / sizeof *values;
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    cl_event read;
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, size, values, 0, NULL, &read));
    EXPECT_SEQUENCE(values, items, env->cycle);
    CHECK(clReleaseEvent(read));

    /* Written over in place: emptying the file first would send every cycle to the disk. */
    FILE *file = fopen(path, env->cycle == 1 ? "wb" : "r+b");
    EXPECT(file != NULL);
    EXPECT(fwrite(values, 1, size, file) == size);
    EXPECT(fclose(file) == 0);
}

static void teardown(const struct clleak_env *env)
{
    remove(path);
    free(values);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(
        .summary =
            "Launching, reading 1.5 MB back and writing it to a file, over and over, takes no more memory.",
        .needs = CLLEAK_COMPILER, .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}},
        .setup = setup, .cycle = cycle, .teardown = teardown);
