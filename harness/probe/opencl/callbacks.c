#include "probe/opencl/callbacks.h"

#include "probe/opencl/ledger.h"
#include "probe/sites.h"
#include "probe/table.h"

struct callback {
    uintptr_t number;
    void (*function)(void);
    void *user_data;
    cl_event event; /* NULL for a destructor */
};

/* The ledger's lock guards these. */
static struct table waiting = {.record_size = sizeof(struct callback)};
static uintptr_t callbacks_ever;

/* Its function is NULL if it has run before. */
static struct callback take(uintptr_t number)
{
    ledger_lock();
    struct callback *found = table_find(&waiting, number);
    struct callback callback = found ? *found : (struct callback){0};
    if (found)
        table_remove(&waiting, found);
    ledger_count_callbacks(callback.event ? -1 : 0);
    ledger_unlock();
    return callback;
}

/* A callback is the program's code, whichever thread and call it runs in. */
static void run(void *object, cl_int status, void *number)
{
    struct callback callback = take((uintptr_t)number);
    const char *outer_call = current_call;
    bool was_drivers = is_driver_thread;
    current_call = NULL;
    is_driver_thread = false;
    if (callback.event)
        ((event_callback)callback.function)(object, status, callback.user_data);
    else if (callback.function)
        ((void(CL_CALLBACK *)(void *, void *))callback.function)(object, callback.user_data);
    current_call = outer_call;
    is_driver_thread = was_drivers;
}

static void CL_CALLBACK run_for_event(cl_event event, cl_int status, void *number)
{
    run(event, status, number);
}

static void CL_CALLBACK run_for_memory(cl_mem memory, void *number)
{
    run(memory, CL_SUCCESS, number);
}

/* Returns 0 if the callback is not followed. */
static uintptr_t add(struct callback callback)
{
    if (!callback.function || !sites_trace())
        return 0;
    ledger_lock();
    callback.number = ++callbacks_ever;
    struct callback *added = table_insert(&waiting, callback.number);
    if (added)
        *added = callback;
    ledger_count_callbacks(added && callback.event ? 1 : 0);
    ledger_unlock();
    return added ? callback.number : 0;
}

static cl_int forget_if_refused(uintptr_t number, cl_int status)
{
    if (status != CL_SUCCESS)
        take(number);
    return status;
}

cl_int callbacks_set_for_event(cl_event event, cl_int trigger, event_callback callback, void *user_data)
{
    uintptr_t number = add((struct callback){0, (void (*)(void))callback, user_data, event});
    return number ? forget_if_refused(
                        number, api_below->clSetEventCallback(event, trigger, run_for_event, (void *)number))
                  : api_below->clSetEventCallback(event, trigger, callback, user_data);
}

cl_int callbacks_set_for_memory(cl_mem memory, destructor_callback callback, void *user_data)
{
    uintptr_t number = add((struct callback){0, (void (*)(void))callback, user_data, NULL});
    return number ? forget_if_refused(number, api_below->clSetMemObjectDestructorCallback(
                                                  memory, run_for_memory, (void *)number))
                  : api_below->clSetMemObjectDestructorCallback(memory, callback, user_data);
}

void callbacks_walk(void (*action)(void *context, uintptr_t pointer), void *context)
{
    for (size_t slot = 0; slot < waiting.capacity; slot++) {
        const struct callback *callback = table_slot(&waiting, slot);
        if (callback->number) {
            action(context, (uintptr_t)callback->user_data);
            action(context, (uintptr_t)callback->event);
        }
    }
}
