/* A program whose loop is a case, with 200 unrelated calls before, between and after the case's own.
 * reduction.py compiles it with BURIED_CASE as the case's file. Usage: buried PASSES */
#include <pthread.h>

#include "bare.h"

static void make_unrelated_calls(int count);

#undef CHECK
#define CHECK(call) (clleak_check(call, __FILE__, __LINE__, #call), make_unrelated_calls(20))
#ifdef BURIED_CASE
#include BURIED_CASE
#endif
#undef CHECK
#define CHECK(call) clleak_check(call, __FILE__, __LINE__, #call)

enum {
    UNRELATED_CALLS = 200,
    CALLS_A_STEP = 5
};

static struct {
    pthread_t thread;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffers[2];
    int calls_left;
    unsigned seed;
} other;

static void take_a_step(void)
{
    cl_uint values[CLLEAK_ITEMS] = {0};
    size_t size = 4 * (size_t)(1 + rand_r(&other.seed) % CLLEAK_ITEMS);
    cl_mem buffer = other.buffers[rand_r(&other.seed) % 2];
    cl_event event;
    switch (rand_r(&other.seed) % 4) {
    case 0:
        buffer = clleak_create_buffer(other.context);
        CHECK(clEnqueueWriteBuffer(other.queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
        CHECK(clEnqueueCopyBuffer(other.queue, buffer, other.buffers[0], 0, 0, size, 0, NULL, NULL));
        CHECK(clFinish(other.queue));
        CHECK(clReleaseMemObject(buffer));
        break;
    case 1:
        clleak_launch(other.queue, other.kernel, buffer, (cl_uint)size);
        CHECK(clFlush(other.queue));
        CHECK(clEnqueueReadBuffer(other.queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL));
        break;
    case 2:
        CHECK(clEnqueueFillBuffer(other.queue, buffer, values, 4, 0, size, 0, NULL, &event));
        CHECK(clWaitForEvents(1, &event));
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof *values, values, NULL));
        CHECK(clReleaseEvent(event));
        CHECK(clFinish(other.queue));
        break;
    default:
        CHECK(clRetainMemObject(buffer));
        CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
        CHECK(clEnqueueBarrierWithWaitList(other.queue, 0, NULL, NULL));
        CHECK(clFinish(other.queue));
        CHECK(clReleaseMemObject(buffer));
    }
}

static void make_unrelated_calls(int count)
{
    for (; count > 0 && pthread_equal(pthread_self(), other.thread) && other.calls_left > 0;
         count -= CALLS_A_STEP) {
        take_a_step();
        other.calls_left -= CALLS_A_STEP;
    }
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    struct clleak_env env = bare_set_up();
    other.thread = pthread_self();
    other.context = env.context;
    other.queue = clleak_create_queue(&env, 0);
    other.kernel = clleak_build_kernel(
        &env, "kernel void scale(global uint *values, uint factor) { values[get_global_id(0)] *= factor; }",
        "scale");
    for (size_t i = 0; i < 2; i++)
        other.buffers[i] = clleak_create_buffer(env.context);
    for (unsigned long passes = strtoul(argv[1], NULL, 10); env.cycle < passes;) {
        env.cycle++;
        other.calls_left = UNRELATED_CALLS;
        other.seed = 1;
        make_unrelated_calls(UNRELATED_CALLS / 4);
        clleak_case.cycle(&env);
        make_unrelated_calls(UNRELATED_CALLS);
    }
    /* Releasing the end of a leaked chain of events crashes rusticl. */
    _Exit(0);
}
