#include "probe/opencl/callbacks.h"

#include "probe/opencl/ledger.h"
#include "probe/sites.h"
#include "probe/table.h"

struct callback {
    uintptr_t number;
    event_callback function;
    void *user_data;
    cl_event event;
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
    ledger_unlock();
    ledger_count_waiting(found ? -1 : 0, 0);
    return callback;
}

static void CL_CALLBACK run(cl_event event, cl_int status, void *number)
{
    struct callback callback = take((uintptr_t)number);
    bool was_in_callback = is_in_callback;
    is_in_callback = true;
    if (callback.function)
        callback.function(event, status, callback.user_data);
    is_in_callback = was_in_callback;
}

/* Returns 0 when memory has run out. */
static uintptr_t add(struct callback callback)
{
    ledger_lock();
    callback.number = ++callbacks_ever;
    struct callback *added = table_insert(&waiting, callback.number);
    if (added)
        *added = callback;
    ledger_unlock();
    ledger_count_waiting(added ? 1 : 0, 0);
    return added ? callback.number : 0;
}

cl_int callbacks_set(cl_event event, cl_int trigger, event_callback callback, void *user_data)
{
    uintptr_t number = callback && sites_trace() ? add((struct callback){0, callback, user_data, event}) : 0;
    if (!number)
        return api_below->clSetEventCallback(event, trigger, callback, user_data);
    cl_int status = api_below->clSetEventCallback(event, trigger, run, (void *)number);
    if (status != CL_SUCCESS)
        take(number);
    return status;
}

void callbacks_visit(void (*visit)(void *context, uintptr_t pointer), void *context)
{
    for (size_t slot = 0; slot < waiting.capacity; slot++) {
        const struct callback *callback = table_slot(&waiting, slot);
        if (callback->number) {
            visit(context, (uintptr_t)callback->user_data);
            visit(context, (uintptr_t)callback->event);
        }
    }
}
