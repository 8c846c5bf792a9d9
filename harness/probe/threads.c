#include "probe/threads.h"

#include <pthread.h>
#include <stdatomic.h>

#include "probe/context.h"
#include "probe/dynamic_section.h"

/* Any further thread passes for one of the program's, which costs only proofs that something is lost. */
enum {
    MOST_DRIVER_THREADS = 512
};

static struct driver_thread {
    atomic_bool is_taken;
    void *(*run)(void *);
    void *argument;
    _Atomic uintptr_t stack_top;
} threads[MOST_DRIVER_THREADS];

static pthread_once_t preparation = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end;
static bool has_key;
static __typeof__(pthread_create) *next_create;

static void give_back(void *record)
{
    struct driver_thread *thread = record;
    thread->stack_top = 0;
    thread->is_taken = false;
}

static void prepare(void)
{
    has_key = pthread_key_create(&thread_end, give_back) == 0;
    /* Touched now, or they would show as growth while threads come. */
    memset(threads, 0, sizeof threads);
}

static void *run_driver_thread(void *record)
{
    struct driver_thread *thread = record;
    is_driver_thread = true;
    /* The C library keeps a thread's descriptor above its stack. */
    thread->stack_top = (uintptr_t)pthread_self();
    pthread_setspecific(thread_end, thread);
    return thread->run(thread->argument);
}

static struct driver_thread *take_record(void)
{
    pthread_once(&preparation, prepare);
    for (size_t i = 0; has_key && i < MOST_DRIVER_THREADS; i++)
        if (!threads[i].is_taken && !atomic_exchange(&threads[i].is_taken, true))
            return &threads[i];
    return NULL;
}

/* Both ways out are tail calls, since a frame of the probe's in a stack stands for the OpenCL call. A record
 * is lost if the thread does not start. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's names are reserved
PROBE_EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *),
                                void *argument)
{
    if (!next_create)
        next_create = (__typeof__(next_create))dynamic_next_function("pthread_create");
    struct driver_thread *thread = current_owner() == OWNER_PROGRAM ? NULL : take_record();
    if (!thread)
        return next_create(id, attributes, run, argument);
    thread->run = run;
    thread->argument = argument;
    return next_create(id, attributes, run_driver_thread, thread);
}

uintptr_t threads_driver_stack_in(struct address_range range)
{
    uintptr_t lowest = 0;
    for (size_t i = 0; i < MOST_DRIVER_THREADS; i++) {
        uintptr_t top = threads[i].stack_top;
        if (top > range.start && top < range.end && (!lowest || top < lowest))
            lowest = top;
    }
    return lowest;
}

void threads_forget(void)
{
    for (size_t i = 0; has_key && i < MOST_DRIVER_THREADS; i++)
        give_back(&threads[i]);
}
