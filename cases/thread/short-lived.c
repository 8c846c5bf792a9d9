#include <clleak/case.h>
#include <pthread.h>

static void *work(void *argument)
{
    const struct clleak_env *env = argument;
    cl_mem buffer = clleak_create_buffer(env->context);
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clFinish(env->queue));
    return NULL;
}

static void cycle(const struct clleak_env *env)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, work, (void *)env) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}

CLLEAK_CASE(.summary = "What the driver keeps for a thread is freed when the thread ends.", .cycle = cycle);
