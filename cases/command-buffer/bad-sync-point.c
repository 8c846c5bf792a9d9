#include <clleak/case.h>

#include "add.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static cl_command_queue queue;

/* Spelt out, because the extension is provisional and headers differ in whether they declare it. */
enum {
    REQUIRED_QUEUE_PROPERTIES = 0x12AA
};
static void *(*create)(cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *);
static cl_int (*record_launch)(void *, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint, const size_t *,
                               const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void *);
static cl_int (*release)(void *);

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clCreateCommandBufferKHR", &create);
    clleak_look_up(env, "clCommandNDRangeKernelKHR", &record_launch);
    clleak_look_up(env, "clReleaseCommandBufferKHR", &release);
    cl_command_queue_properties required = 0;
    CHECK(clGetDeviceInfo(env->device, REQUIRED_QUEUE_PROPERTIES, sizeof required, &required, NULL));
    queue = clleak_create_queue(env, required);
    kernel = clleak_build_kernel(env, add_cl, "add");
    buffer = clleak_create_buffer(env->context);
    clleak_set_arguments(kernel, buffer, 1);
}

static void cycle(const struct clleak_env *env)
{
    const size_t items = CLLEAK_ITEMS;
    cl_int status;
    void *recording = create(1, &queue, NULL, &status);
    CHECK(status);
    EXPECT_REFUSED(record_launch(recording, NULL, NULL, kernel, 1, NULL, &items, NULL, 1, NULL, NULL, NULL),
                   "a null list of sync points with a count of 1");
    CHECK(release(recording));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "A launch that a command buffer refuses for its sync points leaves nothing behind.",
            .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_1_2, .extension = "cl_khr_command_buffer",
            .setup = setup, .cycle = cycle, .teardown = teardown);
