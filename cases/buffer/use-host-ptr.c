#include <clleak/case.h>

static size_t size = 4096;

/* Only this callback says when the driver is done with the memory. */
static void CL_CALLBACK free_values(cl_mem buffer, void *values)
{
    free(values);
}

static void cycle(const struct clleak_env *env)
{
    cl_uint *values = clleak_allocate(size);
    const size_t items = size / sizeof *values;
    clleak_write_sequence(values, items, env->cycle);
    cl_int status;
    cl_mem buffer = clCreateBuffer(env->context, CL_MEM_USE_HOST_PTR, size, values, &status);
    CHECK(status);
    CHECK(clSetMemObjectDestructorCallback(buffer, free_values, values));
    cl_uint *mapped =
        clEnqueueMapBuffer(env->queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, &status);
    CHECK(status);
    EXPECT_SEQUENCE(mapped, items, env->cycle);
    CHECK(clEnqueueUnmapMemObject(env->queue, buffer, mapped, 0, NULL, NULL));
    clleak_touch_buffer(env->queue, buffer, size);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A buffer over the program's own memory is freed with any shadow copy.",
            .parameters = {{"size", &size, 4, 1 << 30, "bytes in the buffer"}}, .cycle = cycle);
