#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    /* Long enough for any header that a driver reads before it gives up. */
    unsigned char garbage[4096];
    memset(garbage, 0xA5, sizeof garbage);
    const unsigned char *binary = garbage;
    const size_t size = sizeof garbage;
    cl_int binary_status;
    cl_int status;
    cl_program program =
        clCreateProgramWithBinary(env->context, 1, &env->device, &size, &binary, &binary_status, &status);
    /* A driver may put off its check until the build. Nothing is ever launched. */
    if (status == CL_SUCCESS) {
        status = clBuildProgram(program, 1, &env->device, "", NULL, NULL);
        CHECK(clReleaseProgram(program));
    }
    EXPECT_REFUSED(status, "a binary that is garbage");
}

CLLEAK_CASE(.summary = "A binary that is garbage is refused, and leaves nothing behind.", .cycle = cycle);
