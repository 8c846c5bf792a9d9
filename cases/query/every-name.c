#include <clleak/case.h>

#include "fill.cl.h"

static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
static cl_mem image;
static cl_sampler sampler;
static cl_command_queue queue;
static cl_event event;
static unsigned char *binary;

/* The names of a query are numbered in a row, with gaps. One that is unknown to the driver is refused, so the
 * status says nothing here. Each is asked for its size, with too little room, and for its value. */
#define ASK_EVERY_NAME(first, last, query, ...)                                                              \
    for (cl_uint name = (first); name <= (last); name++) {                                                   \
        size_t size = 0;                                                                                     \
        if (query(__VA_ARGS__, name, 0, NULL, &size) == CL_SUCCESS && size <= sizeof answer) {               \
            query(__VA_ARGS__, name, 1, answer, NULL);                                                       \
            answered += query(__VA_ARGS__, name, size, answer, NULL) == CL_SUCCESS;                          \
        }                                                                                                    \
    }

static cl_ulong answer[1 << 13];
static unsigned answered;

static void setup(const struct clleak_env *env)
{
    cl_int status;
    const char *source = fill_cl;
    program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &env->device, "-cl-kernel-arg-info", NULL, NULL));
    size_t binary_size;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary_size, &binary_size, NULL));
    binary = clleak_allocate(binary_size + 1);
    kernel = clCreateKernel(program, "fill", &status);
    CHECK(status);
    buffer = clleak_create_buffer(env->context);
    queue = clleak_create_queue(env, CL_QUEUE_PROFILING_ENABLE);
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    CHECK(clFinish(queue));
    cl_bool has_images;
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL));
    if (!has_images)
        return;
    image = clleak_create_image(
        env, (cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8});
    sampler = clCreateSampler(env->context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status);
    CHECK(status);
}

static void ask_about_device(const struct clleak_env *env)
{
    ASK_EVERY_NAME(CL_PLATFORM_PROFILE, CL_PLATFORM_EXTENSIONS_WITH_VERSION, clGetPlatformInfo, env->platform)
    ASK_EVERY_NAME(CL_DEVICE_TYPE, CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, clGetDeviceInfo, env->device)
    ASK_EVERY_NAME(CL_CONTEXT_REFERENCE_COUNT, CL_CONTEXT_NUM_DEVICES, clGetContextInfo, env->context)
    ASK_EVERY_NAME(CL_QUEUE_CONTEXT, CL_QUEUE_PROPERTIES_ARRAY, clGetCommandQueueInfo, queue)
    ASK_EVERY_NAME(CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT, clGetEventInfo, event)
    ASK_EVERY_NAME(CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_COMPLETE, clGetEventProfilingInfo, event)
}

static void ask_about_memory(void)
{
    ASK_EVERY_NAME(CL_MEM_TYPE, CL_MEM_PROPERTIES, clGetMemObjectInfo, buffer)
    if (!image)
        return;
    ASK_EVERY_NAME(CL_IMAGE_FORMAT, CL_IMAGE_NUM_SAMPLES, clGetImageInfo, image)
    ASK_EVERY_NAME(CL_SAMPLER_REFERENCE_COUNT, CL_SAMPLER_PROPERTIES, clGetSamplerInfo, sampler)
}

static void ask_about_code(const struct clleak_env *env)
{
    /* The answer for CL_PROGRAM_BINARIES goes where a pointer says. */
    ASK_EVERY_NAME(CL_PROGRAM_REFERENCE_COUNT, CL_PROGRAM_BINARIES - 1, clGetProgramInfo, program)
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    ASK_EVERY_NAME(CL_PROGRAM_BINARIES + 1, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, clGetProgramInfo, program)
    ASK_EVERY_NAME(CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                   clGetProgramBuildInfo, program, env->device)
    ASK_EVERY_NAME(CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES, clGetKernelInfo, kernel)
    ASK_EVERY_NAME(CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME, clGetKernelArgInfo, kernel, 0)
    ASK_EVERY_NAME(CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_GLOBAL_WORK_SIZE, clGetKernelWorkGroupInfo, kernel,
                   env->device)
}

static void cycle(const struct clleak_env *env)
{
    enum {
        NAMES_OF_OPENCL_1_0 = 80
    };
    answered = 0;
    ask_about_device(env);
    ask_about_memory();
    ask_about_code(env);
    EXPECT(answered >= NAMES_OF_OPENCL_1_0);
}

static void teardown(const struct clleak_env *env)
{
    if (image) {
        CHECK(clReleaseSampler(sampler));
        CHECK(clReleaseMemObject(image));
    }
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    free(binary);
}

CLLEAK_CASE(.summary = "Asking each core query for every one of its names leaves nothing behind.",
            .needs = CLLEAK_COMPILER | CLLEAK_OPENCL_1_2, .setup = setup, .cycle = cycle,
            .teardown = teardown);
