#include "probe/opencl/tracked.h"

#include "probe/opencl/callbacks.h"
#include "probe/opencl/driver_references.h"
#include "probe/opencl/drivers.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/extensions.h"
#include "probe/opencl/ledger.h"
#include "probe/opencl/recorder.h"
#include "probe/sites.h"

static uintptr_t invoke(const struct opencl_call *call)
{
    return call->invoke(call->address, call->arguments);
}

/* 0 if the function has no such parameter. */
static uintptr_t argument(const struct opencl_call *call, enum opencl_type type)
{
    int index = function_parameter(call->function, type);
    return index < 0 ? 0 : call->arguments[index];
}

struct handles {
    cl_uint count;
    void **items;
};

static struct handles list(const struct opencl_call *call, enum opencl_type type)
{
    int index = function_parameter(call->function, type);
    return index > 0 && call->arguments[index]
               ? (struct handles){(cl_uint)call->arguments[index - 1], (void **)call->arguments[index]}
               : (struct handles){0};
}

static cl_int status_of(const struct opencl_call *call, uintptr_t result)
{
    if (call->function->result == TYPE_STATUS)
        return (cl_int)result;
    return result || call->function->result == TYPE_NONE ? CL_SUCCESS : CL_INVALID_OPERATION;
}

static cl_command_queue queue_of(const struct opencl_call *call)
{
    if (call->function->parameters->type == TYPE_QUEUE)
        return (cl_command_queue)call->arguments[0];
    struct handles queues = list(call, TYPE_QUEUES);
    return queues.count > 0 ? queues.items[0]
                            : ledger_queue_of_command_buffer((void *)argument(call, TYPE_COMMAND_BUFFER));
}

static bool asks_for_out_of_order(const struct opencl_call *call)
{
    const cl_queue_properties *properties = (const cl_queue_properties *)argument(call, TYPE_PROPERTIES);
    while (properties && properties[0] && properties[0] != CL_QUEUE_PROPERTIES)
        properties += 2;
    return (properties && properties[0] ? properties[1] : argument(call, TYPE_QUEUE_FLAGS)) &
           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static uintptr_t create_one(const struct opencl_call *call)
{
    void *handle = (void *)invoke(call);
    enum object_type type = object_type_of(call->function->result);
    ledger_created(type, handle, argument(call, TYPE_SIZE));
    if (handle && type == OBJECT_COMMAND_BUFFER)
        ledger_note_command_buffer(handle, queue_of(call));
    if (handle && type == OBJECT_QUEUE)
        ledger_note_queue(handle, asks_for_out_of_order(call));
    return (uintptr_t)handle;
}

/* The room for the handles comes before them, and the place for their number after. */
static uintptr_t create_several(const struct opencl_call *call)
{
    int place = function_parameter_of_form(call->function, FORM_NEW_HANDLES);
    struct handles made = list(call, call->function->parameters[place].type);
    uintptr_t callers_count = call->arguments[place + 1];
    cl_uint own_count = 0;
    const cl_uint *count = callers_count || !made.items ? (const cl_uint *)callers_count : &own_count;
    call->arguments[place + 1] = (uintptr_t)count;
    uintptr_t result = invoke(call);
    call->arguments[place + 1] = callers_count;
    for (cl_uint i = 0; (cl_int)result == CL_SUCCESS && count && i < made.count && i < *count; i++)
        ledger_created(object_type_of(call->function->parameters[place].type), made.items[i], 0);
    return result;
}

static struct ledger_release before_release(const struct opencl_call *call)
{
    int index = function_released_parameter(call->function);
    return ledger_before_release(call->function->effect == EFFECT_UNMAP
                                     ? OBJECT_MAP
                                     : object_type_of(call->function->parameters[index].type),
                                 (void *)call->arguments[index]);
}

static uintptr_t release(const struct opencl_call *call)
{
    struct ledger_release booked = before_release(call);
    uintptr_t result = invoke(call);
    ledger_after_release(booked, status_of(call, result));
    return result;
}

static uintptr_t map(const struct opencl_call *call)
{
    uintptr_t result = invoke(call);
    if (status_of(call, result) == CL_SUCCESS)
        ledger_created(OBJECT_MAP,
                       (void *)(call->function->result == TYPE_MAP ? result : argument(call, TYPE_SVM_BLOCK)),
                       argument(call, TYPE_SIZE));
    return result;
}

/* With a callback, the blocks are the program's until it frees them itself. */
static uintptr_t free_blocks(const struct opencl_call *call)
{
    struct handles blocks =
        argument(call, TYPE_FREE_CALLBACK) ? (struct handles){0} : list(call, TYPE_BLOCKS_TO_FREE);
    bool any_held = ledger_before_freeing(blocks.count, blocks.items);
    uintptr_t result = invoke(call);
    ledger_after_freeing(blocks.count, blocks.items, any_held, (cl_int)result);
    return result;
}

/* In one loop over the parameters, since this is on the path of every launch. */
static uintptr_t note_command(const struct opencl_call *call, uintptr_t result)
{
    if (status_of(call, result) != CL_SUCCESS)
        return result;
    struct enqueued command = {.queue = queue_of(call)};
    for (int i = 1; i < call->function->parameter_count; i++) {
        enum opencl_type type = call->function->parameters[i].type;
        if (type == TYPE_BLOCKING)
            command.blocks = (cl_bool)call->arguments[i];
        if (type == TYPE_NEW_EVENT)
            command.event = (const cl_event *)call->arguments[i];
        if (type == TYPE_WAIT_LIST) {
            command.wait_count = (cl_uint)call->arguments[i - 1];
            command.wait_list = (const cl_event *)call->arguments[i];
        }
    }
    ledger_after_command(command, CL_SUCCESS);
    return result;
}

static uintptr_t wait_for_queue(const struct opencl_call *call)
{
    uintptr_t result = invoke(call);
    if ((cl_int)result == CL_SUCCESS)
        ledger_queue_finished(queue_of(call));
    return result;
}

static uintptr_t wait_for_events(const struct opencl_call *call)
{
    struct handles events = list(call, TYPE_WAIT_LIST);
    current_driver = drivers_number_of(events.count > 0 ? *events.items : NULL);
    cl_int status = (cl_int)invoke(call);
    bool waited = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (cl_uint i = 0; waited && i < events.count; i++)
        ledger_event_ended(events.items[i], true);
    return (uintptr_t)status;
}

static uintptr_t set_user_event(const struct opencl_call *call)
{
    bool cancels = (cl_int)argument(call, TYPE_EXECUTION_STATUS) < 0;
    if (cancels)
        ledger_before_cancelling();
    cl_int status = (cl_int)invoke(call);
    if (status == CL_SUCCESS)
        ledger_user_event_set();
    return (uintptr_t)(cancels ? ledger_after_cancelling((cl_event)argument(call, TYPE_EVENT), status)
                               : status);
}

static uintptr_t get_devices(const struct opencl_call *call)
{
    const cl_uint *count = (const cl_uint *)call->arguments[call->function->parameter_count - 1];
    uintptr_t result = invoke(call);
    if ((cl_int)result == CL_SUCCESS && (!count || *count > 0) && entries_observer.found_device)
        entries_observer.found_device();
    return result;
}

static uintptr_t ask_about_event(const struct opencl_call *call)
{
    const cl_int *answer = (const cl_int *)argument(call, TYPE_OUTPUT);
    uintptr_t result = invoke(call);
    if ((cl_int)result == CL_SUCCESS && argument(call, TYPE_CONSTANT) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        answer && *answer <= CL_COMPLETE)
        ledger_event_ended((cl_event)argument(call, TYPE_EVENT), true);
    return result;
}

static uintptr_t set_event_callback(const struct opencl_call *call)
{
    cl_event event = (cl_event)argument(call, TYPE_EVENT);
    cl_int trigger = (cl_int)argument(call, TYPE_EXECUTION_STATUS);
    /* First, because the callback may release the event before the call returns. */
    if (trigger == CL_COMPLETE)
        ledger_event_ended(event, false);
    return (uintptr_t)callbacks_set_for_event(event, trigger,
                                              (event_callback)argument(call, TYPE_EVENT_CALLBACK),
                                              (void *)argument(call, TYPE_OPAQUE));
}

/* The few functions that tell the probe more than their effect does. */
static uintptr_t follow_by_name(const struct opencl_call *call)
{
    switch (call->function - functions) {
    case CALL_clGetDeviceIDs:
        return get_devices(call);
    case CALL_clGetEventInfo:
        return ask_about_event(call);
    case CALL_clSetEventCallback:
        return set_event_callback(call);
    case CALL_clSetMemObjectDestructorCallback:
        return (uintptr_t)callbacks_set_for_memory((cl_mem)argument(call, TYPE_MEMORY),
                                                   (destructor_callback)argument(call, TYPE_MEMORY_CALLBACK),
                                                   (void *)argument(call, TYPE_OPAQUE));
    case CALL_clGetExtensionFunctionAddress:
    case CALL_clGetExtensionFunctionAddressForPlatform:
        return (uintptr_t)extensions_wrap((cl_platform_id)argument(call, TYPE_PLATFORM),
                                          (const char *)argument(call, TYPE_TEXT), (void *)invoke(call));
    default:
        return invoke(call);
    }
}

static uintptr_t follow(const struct opencl_call *call)
{
    const struct function *function = call->function;
    switch (function->effect) {
    case EFFECT_CREATE:
        return function->result == TYPE_STATUS ? create_several(call) : create_one(call);
    case EFFECT_RETAIN:
        return (uintptr_t)ledger_after_retain(object_type_of(function->parameters->type),
                                              (void *)call->arguments[0], (cl_int)invoke(call));
    case EFFECT_RELEASE:
    case EFFECT_FREE:
        return release(call);
    case EFFECT_SET_STATUS:
        return set_user_event(call);
    case EFFECT_WAIT:
        return function->parameters->type == TYPE_QUEUE ? wait_for_queue(call) : wait_for_events(call);
    case EFFECT_ENQUEUE:
        return note_command(call, invoke(call));
    case EFFECT_MAP:
        return note_command(call, map(call));
    case EFFECT_UNMAP:
        return note_command(call, release(call));
    case EFFECT_ENQUEUE_FREE:
        return note_command(call, free_blocks(call));
    default:
        return follow_by_name(call);
    }
}

/* A function of its own, so that other calls do not pay for its stack. */
__attribute__((noinline)) static uintptr_t record(const struct opencl_call *call,
                                                  const struct function *description)
{
    struct wire_call *room = RECORDER_ROOM();
    recorder_begin(room, call->function, description, call->arguments);
    uintptr_t result = follow(call);
    recorder_end(room, call->arguments, result);
    return result;
}

uintptr_t tracked_call(const struct opencl_call *call, const struct function *description)
{
    if (driver_references)
        return driver_references_count(call, function_is_command(call->function) ? queue_of(call) : NULL,
                                       follow);
    return recorder_is_on ? record(call, description) : follow(call);
}
