#include <clleak/case.h>
#include <pthread.h>
#include <stdbool.h>

enum {
    MOST_THREADS = 64
};
static size_t thread_count = 3;
static pthread_t threads[MOST_THREADS];
/* All threads meet here at the start of a cycle, and again at its end. */
static pthread_barrier_t turn;
static bool stopping;

static void *work(void *argument)
{
    const struct clleak_env *env = argument;
    for (pthread_barrier_wait(&turn); !stopping; pthread_barrier_wait(&turn)) {
        cl_mem buffer = clleak_create_buffer(env->context);
        clleak_write_buffer(env->queue, buffer, env->cycle);
        EXPECT_BUFFER(env->queue, buffer, env->cycle);
        CHECK(clReleaseMemObject(buffer));
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static void setup(const struct clleak_env *env)
{
    EXPECT(pthread_barrier_init(&turn, NULL, (unsigned)thread_count + 1) == 0);
    for (size_t i = 0; i < thread_count; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, (void *)env) == 0);
}

static void cycle(const struct clleak_env *env)
{
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
}

static void teardown(const struct clleak_env *env)
{
    stopping = true;
    pthread_barrier_wait(&turn);
    for (size_t i = 0; i < thread_count; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
}

CLLEAK_CASE(.summary = "Commands that several threads put on one queue are all freed.",
            .parameters = {{"threads", &thread_count, 1, MOST_THREADS, "threads that work at once"}},
            .setup = setup, .cycle = cycle, .teardown = teardown);
