#include <clleak/case.h>
#include <stdbool.h>
#include <unistd.h>

static void setup(const struct clleak_env *env)
{
    cl_device_partition_property ways[16] = {0};
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL));
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (ways[i] == CL_DEVICE_PARTITION_BY_COUNTS)
            return;
    clleak_skip("needs partitioning by counts");
}

/* PoCL 3.1 may destroy a context late, on a thread of its own, and then crashes if the sub-device has gone. A
 * crash at random would hide what this case measures, so the driver gets time to let go of the context. */
static void await_last_reference(cl_context context)
{
    static bool driver_lets_go = true;
    for (int waits = 0; driver_lets_go; waits++) {
        cl_uint references = 0;
        CHECK(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof references, &references, NULL));
        if (references <= 1)
            return;
        driver_lets_go = waits < 20000;
        usleep(10);
    }
}

static void cycle(const struct clleak_env *env)
{
    const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                     CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id part;
    CHECK(clCreateSubDevices(env->device, one_unit, 1, &part, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    cl_context context = clCreateContext(properties, 1, &part, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueue(context, part, 0, &status);
    CHECK(status);
    cl_mem buffer = clleak_create_buffer(context);
    clleak_write_buffer(queue, buffer, env->cycle);
    EXPECT_BUFFER(queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    await_last_reference(context);
    CHECK(clReleaseContext(context));
    CHECK(clReleaseDevice(part));
}

CLLEAK_CASE(.summary = "A sub-device that is split off, used in a context and released is freed.",
            .needs = CLLEAK_SUB_DEVICES, .setup = setup, .cycle = cycle);
