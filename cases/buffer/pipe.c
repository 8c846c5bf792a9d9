#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_int status;
    cl_mem pipe = clCreatePipe(env->context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, sizeof(cl_uint),
                               CLLEAK_ITEMS, NULL, &status);
    CHECK(status);
    cl_uint packets = 0;
    CHECK(clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS, sizeof packets, &packets, NULL));
    EXPECT(packets == CLLEAK_ITEMS);
    CHECK(clReleaseMemObject(pipe));
}

CLLEAK_CASE(.summary = "A pipe that is created and released leaves nothing behind.", .needs = CLLEAK_PIPES,
            .cycle = cycle);
