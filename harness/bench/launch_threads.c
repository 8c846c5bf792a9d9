/* Threads that each launch on a queue of their own. Usage: launch_threads THREADS LAUNCHES_A_THREAD */
#include <pthread.h>

#include "bare.h"

enum {
    MOST_THREADS = 64
};

static struct clleak_env env;
static cl_program program;
static long launches;

static void *launch(void *unused)
{
    cl_command_queue queue = clleak_create_queue(&env, 0);
    cl_kernel kernel = clCreateKernel(program, "nothing", NULL);
    const size_t items = 1;
    for (long i = 0; i < launches; i++) {
        cl_event event;
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
        CHECK(clWaitForEvents(1, &event));
        CHECK(clReleaseEvent(event));
    }
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 3);
    long count = strtol(argv[1], NULL, 10);
    launches = strtol(argv[2], NULL, 10);
    EXPECT(count <= MOST_THREADS);
    env = bare_set_up();
    const char *source = "kernel void nothing(void) {}";
    program = clCreateProgramWithSource(env.context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        EXPECT(pthread_create(&threads[i], NULL, launch, NULL) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    CHECK(clReleaseProgram(program));
    bare_tear_down(&env);
    return 0;
}
