#include <clleak/case.h>

#include "add.cl.h"

enum {
    LAUNCHES = 3
};

static cl_kernel kernel;
static cl_mem buffer;
static cl_command_queue queue;

/* Spelt out, because the extension is provisional and headers differ in whether they declare it. */
enum {
    COMMAND_BUFFER_FLAGS = 0x1293,
    REQUIRED_QUEUE_PROPERTIES = 0x12AA
};
static void *(*create)(cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *);
static cl_int (*record_launch)(void *, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint, const size_t *,
                               const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void *);
static cl_int (*finalize)(void *);
static cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *);
static cl_int (*release)(void *);

static void setup(const struct clleak_env *env)
{
    clleak_look_up(env, "clCreateCommandBufferKHR", &create);
    clleak_look_up(env, "clCommandNDRangeKernelKHR", &record_launch);
    clleak_look_up(env, "clFinalizeCommandBufferKHR", &finalize);
    clleak_look_up(env, "clEnqueueCommandBufferKHR", &enqueue);
    clleak_look_up(env, "clReleaseCommandBufferKHR", &release);
    cl_command_queue_properties required = 0;
    CHECK(clGetDeviceInfo(env->device, REQUIRED_QUEUE_PROPERTIES, sizeof required, &required, NULL));
    queue = clleak_create_queue(env, required);
    buffer = clleak_create_buffer(env->context);
    kernel = clleak_build_kernel(env, add_cl, "add");
    clleak_set_arguments(kernel, buffer, 1);
}

static void cycle(const struct clleak_env *env)
{
    clleak_write_buffer(queue, buffer, env->cycle);
    /* The device may require a queue that is out of order. */
    CHECK(clFinish(queue));
    cl_int status;
    void *recording = create(1, &queue, (cl_ulong[]){COMMAND_BUFFER_FLAGS, 0, 0}, &status);
    CHECK(status);
    const size_t items = CLLEAK_ITEMS;
    cl_uint points[LAUNCHES];
    for (cl_uint i = 0; i < LAUNCHES; i++)
        CHECK(record_launch(recording, NULL, NULL, kernel, 1, NULL, &items, NULL, i, i > 0 ? points : NULL,
                            &points[i], NULL));
    CHECK(finalize(recording));
    CHECK(enqueue(0, NULL, recording, 0, NULL, NULL));
    CHECK(clFinish(queue));
    EXPECT_BUFFER(queue, buffer, env->cycle + LAUNCHES);
    CHECK(release(recording));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(
        .summary =
            "A command buffer whose launches wait for each other's sync points is freed after its replay.",
        .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_1_2, .extension = "cl_khr_command_buffer", .setup = setup,
        .cycle = cycle, .teardown = teardown);
