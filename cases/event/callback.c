#include <clleak/case.h>
#include <semaphore.h>

static cl_mem buffer;
static sem_t called;

static void CL_CALLBACK on_complete(cl_event event, cl_int state, void *user_data)
{
    sem_post(&called);
}

static void setup(const struct clleak_env *env)
{
    buffer = clleak_create_buffer(env->context);
    EXPECT(sem_init(&called, 0, 0) == 0);
}

static void cycle(const struct clleak_env *env)
{
    cl_uint values[CLLEAK_ITEMS];
    clleak_write_sequence(values, CLLEAK_ITEMS, env->cycle);
    cl_event write;
    CHECK(clEnqueueWriteBuffer(env->queue, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &write));
    CHECK(clSetEventCallback(write, CL_COMPLETE, on_complete, NULL));
    CHECK(clFinish(env->queue));
    /* The callback may come later, on one of the driver's threads. */
    while (sem_wait(&called) != 0)
        continue;
    CHECK(clReleaseEvent(write));
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
}

static void teardown(const struct clleak_env *env)
{
    CHECK(clReleaseMemObject(buffer));
}

CLLEAK_CASE(.summary = "An event's completion callback is forgotten once it has been called.", .setup = setup,
            .cycle = cycle, .teardown = teardown);
