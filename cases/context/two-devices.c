#include <clleak/case.h>
#include <stdbool.h>

static cl_device_id devices[2];
static bool are_sub_devices;

static bool take_neighbour(const struct clleak_env *env)
{
    cl_device_type type;
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    cl_device_id found[2];
    cl_uint count = 0;
    CHECK(clGetDeviceIDs(env->platform, type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT, 2, found, &count));
    if (count < 2)
        return false;
    devices[0] = env->device;
    devices[1] = found[found[0] == env->device];
    return true;
}

static void setup(const struct clleak_env *env)
{
    const cl_device_partition_property two_units[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                      CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    are_sub_devices = !take_neighbour(env);
    if (!are_sub_devices)
        return;
    cl_uint most = 0;
    clGetDeviceInfo(env->device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof most, &most, NULL);
    if (most < 2 || clCreateSubDevices(env->device, two_units, 2, devices, NULL) != CL_SUCCESS)
        clleak_skip("needs a second device of its type, or two sub-devices");
}

static void cycle(const struct clleak_env *env)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)env->platform, 0};
    cl_int status;
    cl_context context = clCreateContext(properties, 2, devices, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queues[2];
    for (int i = 0; i < 2; i++) {
        queues[i] = clCreateCommandQueue(context, devices[i], 0, &status);
        CHECK(status);
    }
    cl_mem buffer = clleak_create_buffer(context);
    for (cl_uint writer = 0; writer < 2; writer++) {
        clleak_write_buffer(queues[writer], buffer, env->cycle + writer);
        CHECK(clFinish(queues[writer]));
        EXPECT_BUFFER(queues[!writer], buffer, env->cycle + writer);
        CHECK(clFinish(queues[!writer]));
    }
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queues[0]));
    CHECK(clReleaseCommandQueue(queues[1]));
    CHECK(clReleaseContext(context));
}

static void teardown(const struct clleak_env *env)
{
    for (int i = 0; i < 2 && are_sub_devices; i++)
        CHECK(clReleaseDevice(devices[i]));
}

CLLEAK_CASE(.summary = "A context of two devices, which hand a buffer back and forth, is freed.",
            .needs = CLLEAK_OPENCL_1_2, .setup = setup, .cycle = cycle, .teardown = teardown);
