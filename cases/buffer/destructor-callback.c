#include <clleak/case.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_uint destroyed;

static void CL_CALLBACK on_destroy(cl_mem buffer, void *user_data)
{
    destroyed++;
}

static void cycle(const struct clleak_env *env)
{
    cl_mem buffer = clleak_create_buffer(env->context);
    CHECK(clSetMemObjectDestructorCallback(buffer, on_destroy, NULL));
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    /* A driver may destroy buffers late and in batches, but not more often than they are made. */
    EXPECT(destroyed <= env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clFinish(env->queue));
    /* Callbacks may come on another thread, at no fixed time. */
    for (int waits = 0; destroyed == 0 && waits < 10000; waits++)
        usleep(1000);
    EXPECT(destroyed > 0);
}

CLLEAK_CASE(.summary = "A buffer's destructor callback is called and then forgotten.", .cycle = cycle,
            .teardown = teardown);
