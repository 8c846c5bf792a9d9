/* All that a clleak case needs. A case is one C file: a `cycle` function that should leave nothing behind,
 * and one CLLEAK_CASE line. The helpers are inline, so a case and this header can stand alone. */
#ifndef CLLEAK_CASE_H
#define CLLEAK_CASE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
/* clCreateCommandQueue is the one way to make a queue that every OpenCL version has. */
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif

#include <CL/cl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Raised when a module built against an older header would be misread. */
#define CLLEAK_CASE_VERSION 1

struct clleak_env {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;     /* in order */
    const char *scratch_folder; /* removed after the run */
    cl_uint cycle;              /* from 1; 0 during setup */
};

/* A case is skipped on a device that lacks one of its needs. */
enum clleak_need {
    CLLEAK_COMPILER = 1 << 0,
    CLLEAK_LINKER = 1 << 1,
    CLLEAK_SPIRV = 1 << 2,
    CLLEAK_IMAGES = 1 << 3,
    CLLEAK_SVM = 1 << 4,
    CLLEAK_OUT_OF_ORDER = 1 << 5,
    CLLEAK_SUB_DEVICES = 1 << 6,
    CLLEAK_OPENCL_1_2 = 1 << 7,
    CLLEAK_OPENCL_2_0 = 1 << 8,
    CLLEAK_OPENCL_2_1 = 1 << 9,
    CLLEAK_OPENCL_3_0 = 1 << 10,
    CLLEAK_PIPES = 1 << 11,
    CLLEAK_NATIVE_KERNELS = 1 << 12,
    CLLEAK_BUILT_IN_KERNELS = 1 << 13,
    CLLEAK_OPENCL_2_2 = 1 << 14,
    CLLEAK_CPU = 1 << 15, /* for a wrong call that could fault a GPU if the driver ran it */
};

/* Also for `needs`: the process has no context of clleak's, so env's context and queue are NULL. */
#define CLLEAK_NO_CONTEXT (1 << 16)

/* How long a cycle takes on PoCL, which decides the profiles that include the case. */
enum clleak_pace {
    CLLEAK_FAST,      /* under 1 ms */
    CLLEAK_SLOW,      /* up to 100 ms */
    CLLEAK_VERY_SLOW, /* more */
};

/* A variable that `--set NAME=VALUE` changes before setup. Its initial value is the default. */
struct clleak_parameter {
    const char *name;
    size_t *value;
    size_t least, most;
    const char *summary;
};

struct clleak_case {
    const char *summary; /* what a pass proves, in one sentence */
    unsigned needs;      /* of enum clleak_need */
    const char *extension;
    enum clleak_pace pace;
    struct clleak_parameter parameters[4];
    /* For a deliberate mistake: the case that does it right, and the line that mends it. */
    const char *twin;
    const char *fix;
    void (*setup)(const struct clleak_env *env);
    void (*cycle)(const struct clleak_env *env);
    void (*teardown)(const struct clleak_env *env);
};

#define CLLEAK_CASE(...)                                                                                     \
    const unsigned clleak_case_version = CLLEAK_CASE_VERSION;                                                \
    const struct clleak_case clleak_case = {__VA_ARGS__}

/* These end the case, from any thread, so it needs no clean-up after an error. They are supplied by the
 * program that runs the case. `status` is the OpenCL error behind the failure, or CL_SUCCESS. */
_Noreturn void clleak_fail(const char *file, int line, cl_int status, const char *what);
_Noreturn void clleak_skip(const char *reason);

/* Makes that one of this thread's next allocations on the host fail, counted from 1, or with 0 none. */
void clleak_fail_allocation(unsigned number);

/* Set before setup under --no-execute, for a device that accepts commands and does not run them. It is weak,
 * so that neither a case nor the program that runs it has to define it. */
__attribute__((weak)) int clleak_no_execute;

/* CHECK takes an OpenCL status, and EXPECT a condition. */
#define CHECK(call) clleak_check(call, __FILE__, __LINE__, #call)
#define EXPECT(condition)                                                                                    \
    ((condition) ? (void)0 : clleak_fail(__FILE__, __LINE__, CL_SUCCESS, "expected " #condition))
/* For a condition on what a command has written, which --no-execute leaves unchecked. */
#define EXPECT_DATA(condition) (clleak_no_execute ? (void)0 : EXPECT(condition))
/* For the status of a call that should be refused. A driver that accepts it has no error path to measure. */
#define EXPECT_REFUSED(status, call)                                                                         \
    ((status) != CL_SUCCESS ? (void)0 : clleak_skip("the driver accepts " call ", which it should refuse"))
/* Checks data too: fails unless values[i] == first + i for every i below count. */
#define EXPECT_SEQUENCE(values, count, first) clleak_expect_sequence(values, count, first, __FILE__, __LINE__)

static inline void clleak_check(cl_int status, const char *file, int line, const char *call)
{
    if (status != CL_SUCCESS)
        clleak_fail(file, line, status, strcmp(call, "status") == 0 ? "the call before" : call);
}

static inline void clleak_write_sequence(cl_uint *values, size_t count, cl_uint first)
{
    for (size_t i = 0; i < count; i++)
        values[i] = first + (cl_uint)i;
}

static inline void clleak_expect_sequence(const cl_uint *values, size_t count, cl_uint first,
                                          const char *file, int line)
{
    for (size_t i = 0; i < count && !clleak_no_execute; i++) {
        if (values[i] != first + (cl_uint)i) {
            char what[96];
            snprintf(what, sizeof what, "wrong data came back: item %zu is %u, not %u", i, values[i],
                     first + (cl_uint)i);
            clleak_fail(file, line, CL_SUCCESS, what);
        }
    }
}

/* Host memory, aligned for any use and already resident. Release it with free. */
static inline void *clleak_allocate(size_t size)
{
    /* Declared here, since unistd.h would take names such as `read` and `link` from a case. */
    extern int getpagesize(void); // NOLINT(readability-redundant-declaration)
    const size_t page = (size_t)getpagesize();
    void *memory = aligned_alloc(page, (size + page - 1) / page * page);
    if (!memory)
        clleak_fail(__FILE__, __LINE__, CL_OUT_OF_HOST_MEMORY, "aligned_alloc");
    return memset(memory, 0xA5, size);
}

static inline cl_command_queue clleak_create_queue(const struct clleak_env *env,
                                                   cl_command_queue_properties properties)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(env->context, env->device, properties, &status);
    clleak_check(status, __FILE__, __LINE__, "clCreateCommandQueue");
    return queue;
}

/* Sets the pointer at `function` to a function of an extension, or skips the case if the driver lacks it. */
static inline void clleak_look_up(const struct clleak_env *env, const char *name, void *function)
{
    void *address = clGetExtensionFunctionAddressForPlatform(env->platform, name);
    if (!address)
        clleak_skip("the driver lacks a function of the extension");
    memcpy(function, &address, sizeof address);
}

/* The helpers from here on are for what a case does not test. Their buffers hold CLLEAK_ITEMS of cl_uint. */
enum {
    CLLEAK_ITEMS = 256,
    CLLEAK_BYTES = CLLEAK_ITEMS * sizeof(cl_uint)
};

static inline cl_mem clleak_create_buffer(cl_context context)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, CLLEAK_BYTES, NULL, &status);
    clleak_check(status, __FILE__, __LINE__, "clCreateBuffer");
    return buffer;
}

static inline void clleak_write_buffer(cl_command_queue queue, cl_mem buffer, cl_uint first)
{
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, first);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
}

/* Reads the buffer, blocking, and expects the sequence from `first`. */
#define EXPECT_BUFFER(queue, buffer, first) clleak_expect_buffer(queue, buffer, first, __FILE__, __LINE__)

static inline void clleak_expect_buffer(cl_command_queue queue, cl_mem buffer, cl_uint first,
                                        const char *file, int line)
{
    cl_uint values[CLLEAK_ITEMS] = {0};
    clleak_check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL), file,
                 line, "clEnqueueReadBuffer");
    clleak_expect_sequence(values, CLLEAK_ITEMS, first, file, line);
}

/* For a kernel that takes a buffer and a uint. */
static inline void clleak_set_arguments(cl_kernel kernel, cl_mem buffer, cl_uint value)
{
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    CHECK(clSetKernelArg(kernel, 1, sizeof value, &value));
}

static inline void clleak_launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, cl_uint value)
{
    const size_t items = CLLEAK_ITEMS;
    clleak_set_arguments(kernel, buffer, value);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

/* Every device with images has this format. A pixel is one cl_uint wide. */
static inline cl_mem clleak_create_image(const struct clleak_env *env, cl_image_desc shape)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_int status;
    cl_mem image = clCreateImage(env->context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    clleak_check(status, __FILE__, __LINE__, "clCreateImage");
    return image;
}

static inline cl_uint *clleak_allocate_svm(const struct clleak_env *env)
{
    cl_uint *block = clSVMAlloc(env->context, CL_MEM_READ_WRITE, CLLEAK_BYTES, 0);
    if (!block)
        clleak_fail(__FILE__, __LINE__, CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
    return block;
}

/* Drivers put off an allocation until the device itself needs the object. These three have the device copy
 * the start of one to another place in it, and wait for that. */

static inline size_t clleak_bytes_to_touch(size_t size)
{
    return size / 2 < CLLEAK_BYTES ? size / 2 : CLLEAK_BYTES;
}

static inline void clleak_touch_buffer(cl_command_queue queue, cl_mem buffer, size_t size)
{
    size_t bytes = clleak_bytes_to_touch(size);
    CHECK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, size - bytes, bytes, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static inline void clleak_touch_image(cl_command_queue queue, cl_mem image)
{
    const size_t first[3] = {0, 0, 0};
    const size_t second[3] = {1, 0, 0};
    const size_t pixel[3] = {1, 1, 1};
    CHECK(clEnqueueCopyImage(queue, image, image, first, second, pixel, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static inline void clleak_touch_svm(cl_command_queue queue, void *block, size_t size)
{
    size_t bytes = clleak_bytes_to_touch(size);
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, (char *)block + size - bytes, block, bytes, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static inline cl_program clleak_build_program(const struct clleak_env *env, const char *source)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(env->context, 1, &source, NULL, &status);
    CHECK(status);
    status = clBuildProgram(program, 1, &env->device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[65536];
        clGetProgramBuildInfo(program, env->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
        fprintf(stderr, "%s\n", log);
        clleak_fail(__FILE__, __LINE__, status, "clBuildProgram");
    }
    return program;
}

/* The kernel keeps its program alive, so the caller releases only the kernel. */
static inline cl_kernel clleak_build_kernel(const struct clleak_env *env, const char *source,
                                            const char *name)
{
    cl_int status;
    cl_program program = clleak_build_program(env, source);
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
    return kernel;
}

/* Builds the source and returns the device's binary. Release it with free. */
static inline unsigned char *clleak_build_binary(const struct clleak_env *env, const char *source,
                                                 size_t *size)
{
    cl_program program = clleak_build_program(env, source);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL));
    if (*size == 0)
        clleak_skip("the driver gives no program binaries");
    unsigned char *binary = clleak_allocate(*size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CHECK(clReleaseProgram(program));
    return binary;
}

#endif
