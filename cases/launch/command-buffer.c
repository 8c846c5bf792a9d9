#include <clleak/case.h>

#include "add.cl.h"

static cl_kernel kernel;
static cl_mem buffer;
static cl_command_queue queue;
static void *recording;

/* Spelt out, because the extension is provisional and headers differ in whether they declare it. */
#define REQUIRED_QUEUE_PROPERTIES 0x12AA
static void *(*create)(cl_uint, const cl_command_queue *, const cl_ulong *, cl_int *);
static cl_int (*record_launch)(void *, cl_command_queue, const cl_ulong *, cl_kernel, cl_uint, const size_t *,
                               const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *, void *);
static cl_int (*finalize)(void *);
static cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *, cl_event *);
static cl_int (*release)(void *);

static void setup(const struct clleak_env *env)
{
    kernel = clleak_build_kernel(env, add_cl, "add");
    buffer = clleak_create_buffer(env->context);
    clleak_look_up(env, "clCreateCommandBufferKHR", &create);
    clleak_look_up(env, "clCommandNDRangeKernelKHR", &record_launch);
    clleak_look_up(env, "clFinalizeCommandBufferKHR", &finalize);
    clleak_look_up(env, "clEnqueueCommandBufferKHR", &enqueue);
    clleak_look_up(env, "clReleaseCommandBufferKHR", &release);
    cl_command_queue_properties required = 0;
    CHECK(clGetDeviceInfo(env->device, REQUIRED_QUEUE_PROPERTIES, sizeof required, &required, NULL));
    queue = clleak_create_queue(env, required);

    const size_t items = CLLEAK_ITEMS;
    cl_int status;
    recording = create(1, &queue, NULL, &status);
    CHECK(status);
    clleak_set_arguments(kernel, buffer, 1);
    CHECK(record_launch(recording, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL));
    CHECK(finalize(recording));
}

static void cycle(const struct clleak_env *env)
{
    clleak_write_buffer(queue, buffer, env->cycle);
    /* The device may require a queue that is out of order. */
    CHECK(clFinish(queue));
    cl_event replay;
    CHECK(enqueue(0, NULL, recording, 0, NULL, &replay));
    CHECK(clWaitForEvents(1, &replay));
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(replay));
    EXPECT_BUFFER(queue, buffer, env->cycle + 1);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(release(recording));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
}

CLLEAK_CASE(.summary = "Replaying a recorded launch keeps nothing of the earlier replays.",
            .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_1_2, .extension = "cl_khr_command_buffer",
            .setup = setup, .cycle = cycle, .teardown = teardown);
