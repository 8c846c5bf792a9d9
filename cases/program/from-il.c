#include <clleak/case.h>

static cl_mem buffer;

#define OP(code, words) ((words) << 16 | (code))
enum {
    VOID = 1,
    UINT,
    POINTER,
    SIGNATURE,
    SET,
    TARGET,
    VALUE,
    ENTRY,
    ID_BOUND
};

/* SPIR-V 1.0 for: kernel void set(global uint *target, uint value) { *target = value; } */
/* clang-format off */
static const cl_uint module[] = {
    0x07230203, 0x00010000, 0, ID_BOUND, 0,
    OP(17, 2), 4,                             /* Capability Addresses */
    OP(17, 2), 6,                             /* Capability Kernel */
    OP(14, 3), 2, 2,                          /* MemoryModel Physical64 OpenCL */
    OP(15, 4), 6, SET, 0x00746573,            /* EntryPoint Kernel "set" */
    OP(19, 2), VOID,                          /* TypeVoid */
    OP(21, 4), UINT, 32, 0,                   /* TypeInt */
    OP(32, 4), POINTER, 5, UINT,              /* TypePointer CrossWorkgroup */
    OP(33, 5), SIGNATURE, VOID, POINTER, UINT, /* TypeFunction */
    OP(54, 5), VOID, SET, 0, SIGNATURE,       /* Function */
    OP(55, 3), POINTER, TARGET,               /* FunctionParameter */
    OP(55, 3), UINT, VALUE,                   /* FunctionParameter */
    OP(248, 2), ENTRY,                        /* Label */
    OP(62, 5), TARGET, VALUE, 2, 4,           /* Store, aligned to 4 */
    OP(253, 1),                               /* Return */
    OP(56, 1),                                /* FunctionEnd */
};
/* clang-format on */

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    cl_uint address_bits = 0;
    CHECK(clGetDeviceInfo(env->device, CL_DEVICE_ADDRESS_BITS, sizeof address_bits, &address_bits, NULL));
    if (address_bits != 64)
        clleak_skip("needs 64-bit addresses");
}

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_program program = clCreateProgramWithIL(env->context, module, sizeof module, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &env->device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "set", &status);
    CHECK(status);
    const size_t one = 1;
    clleak_set_arguments(kernel, buffer, env->cycle);
    CHECK(clEnqueueNDRangeKernel(env->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    cl_uint value = 0;
    CHECK(clEnqueueReadBuffer(env->queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    EXPECT_DATA(value == env->cycle);
    /* Some drivers keep finished commands, and all that they name, until a clFinish or a thousand more. */
    CHECK(clFinish(env->queue));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "A program that is built from SPIR-V and launched is freed.",
            .needs = CLLEAK_COMPILER | CLLEAK_SPIRV, .pace = CLLEAK_SLOW, .setup = setup, .cycle = cycle,
            .teardown = teardown);
