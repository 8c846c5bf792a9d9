/* Command buffers are reached through extension functions, which pass by the loader and its layers. */

#include <stdatomic.h>
#include <string.h>

#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"

/* Spelt without the extension's types, which older headers lack and newer ones hide. */
static void *(*driver_create)(cl_uint, const cl_command_queue *, const void *, cl_int *);
static cl_int (*driver_retain)(void *);
static cl_int (*driver_release)(void *);
static cl_int (*driver_enqueue)(cl_uint, cl_command_queue *, void *, WAIT_LIST_AND_EVENT);

static void *create(cl_uint queue_count, const cl_command_queue *queues, const void *properties,
                    cl_int *status)
{
    struct outer_call outer = entries_enter(CALL_clCreateCommandBufferKHR);
    void *buffer = driver_create(queue_count, queues, properties, status);
    ledger_created(OBJECT_COMMAND_BUFFER, buffer);
    if (buffer)
        ledger_note_command_buffer(buffer, queues[0]);
    entries_leave(outer);
    return buffer;
}

static cl_int retain(void *buffer)
{
    return ledger_after_retain(OBJECT_COMMAND_BUFFER, buffer, driver_retain(buffer));
}

static cl_int release(void *buffer)
{
    struct ledger_release pending = ledger_before_release(OBJECT_COMMAND_BUFFER, buffer);
    return ledger_after_release(pending, driver_release(buffer));
}

static cl_int enqueue(cl_uint queue_count, cl_command_queue *queues, void *buffer, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *event)
{
    struct enqueued command = {queue_count > 0 && queues ? queues[0] : ledger_queue_of_command_buffer(buffer),
                               false, wait_count, wait_list, event};
    struct outer_call outer = entries_enter(CALL_clEnqueueCommandBufferKHR);
    cl_int status = ledger_after_command(
        command, driver_enqueue(queue_count, queues, buffer, wait_count, wait_list, event));
    entries_leave(outer);
    return status;
}

void *command_buffers_wrap(cl_platform_id platform, const char *name, void *function)
{
    static const struct {
        const char *name;
        void *slot;
        void *wrapper;
    } followed[] = {
        {"clCreateCommandBufferKHR", (void *)&driver_create, (void *)create},
        {"clRetainCommandBufferKHR", (void *)&driver_retain, (void *)retain},
        {"clReleaseCommandBufferKHR", (void *)&driver_release, (void *)release},
        {"clEnqueueCommandBufferKHR", (void *)&driver_enqueue, (void *)enqueue},
    };
    /* A wrapper cannot tell whose function it stands for, so only the first platform is followed. */
    static _Atomic(cl_platform_id) followed_platform;

    for (size_t i = 0; function && i < sizeof followed / sizeof *followed; i++) {
        if (strcmp(name, followed[i].name) != 0)
            continue;
        cl_platform_id first = NULL;
        if (!atomic_compare_exchange_strong(&followed_platform, &first, platform) && first != platform)
            break;
        memcpy(followed[i].slot, (void *)&function, sizeof function);
        return followed[i].wrapper;
    }
    return function;
}
