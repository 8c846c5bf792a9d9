#include <clleak/case.h>

static void cycle(const struct clleak_env *env)
{
    cl_mem buffer = clleak_create_buffer(env->context);
    clleak_write_buffer(env->queue, buffer, env->cycle);
    CHECK(clEnqueueMigrateMemObjects(env->queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
    CHECK(clEnqueueMigrateMemObjects(env->queue, 1, &buffer, 0, 0, NULL, NULL));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "Moving a buffer to the host and back leaves no copy behind.",
            .needs = CLLEAK_OPENCL_1_2, .cycle = cycle);
