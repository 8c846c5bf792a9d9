#include <clleak/case.h>

#include "fill.cl.h"

static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;

static void setup(const struct clleak_env *env)
{
    cl_int status;
    program = clleak_build_program(env, fill_cl);
    kernel = clCreateKernel(program, "fill", &status);
    CHECK(status);
    buffer = clleak_create_buffer(env->context);
}

static void cycle(const struct clleak_env *env)
{
    static char answer[1 << 16];
    CHECK(clGetPlatformInfo(env->platform, CL_PLATFORM_EXTENSIONS, sizeof answer, answer, NULL));
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_EXTENSIONS, sizeof answer, answer, NULL));
    CHECK(clGetContextInfo(env->context, CL_CONTEXT_DEVICES, sizeof answer, answer, NULL));
    CHECK(clGetCommandQueueInfo(env->queue, CL_QUEUE_PROPERTIES, sizeof answer, answer, NULL));
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof answer, answer, NULL));
    CHECK(clGetKernelWorkGroupInfo(kernel, env->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof answer, answer,
                                   NULL));
    CHECK(clGetProgramBuildInfo(program, env->device, CL_PROGRAM_BUILD_LOG, sizeof answer, answer, NULL));
    CHECK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof answer, answer, NULL));
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof answer, answer, NULL));
    EXPECT(strcmp(answer, "fill") == 0);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

CLLEAK_CASE(.summary = "Asking about a platform, a device and each kind of object leaves nothing behind.",
            .needs = CLLEAK_COMPILER, .setup = setup, .cycle = cycle, .teardown = teardown);
