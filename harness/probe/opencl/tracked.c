/* The wrappers that tell the ledger what each OpenCL call did. */
#include "probe/opencl/api.h"

#include <stdbool.h>

#include "probe/opencl/callbacks.h"
#include "probe/opencl/drivers.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/sites.h"

PROBE_THREAD_LOCAL const struct api *api_below;

#define TRACK_CREATOR(type, result, name, ...)                                                               \
    static result tracked_##name(PARAMETERS(__VA_ARGS__))                                                    \
    {                                                                                                        \
        result handle = api_below->name(ARGUMENTS(__VA_ARGS__));                                             \
        ledger_created(OBJECT_##type, handle, 0);                                                            \
        return handle;                                                                                       \
    }
API_CREATORS(TRACK_CREATOR)

#define TRACK_RETAINER(type, result, name, handle_type)                                                      \
    static result tracked_##name(handle_type handle)                                                         \
    {                                                                                                        \
        return ledger_after_retain(OBJECT_##type, handle, api_below->name(handle));                          \
    }
API_RETAINERS(TRACK_RETAINER)

#define TRACK_RELEASER(type, result, name, handle_type)                                                      \
    static result tracked_##name(handle_type handle)                                                         \
    {                                                                                                        \
        struct ledger_release release = ledger_before_release(OBJECT_##type, handle);                        \
        return ledger_after_release(release, api_below->name(handle));                                       \
    }
API_RELEASERS(TRACK_RELEASER)

#define TRACK_COMMAND(blocking, result, name, ...)                                                           \
    static result tracked_##name(PARAMETERS(__VA_ARGS__), cl_uint wait_count, const cl_event *wait_list,     \
                                 cl_event *event)                                                            \
    {                                                                                                        \
        struct enqueued command = {a1, blocking, wait_count, wait_list, event};                              \
        return ledger_after_command(command,                                                                 \
                                    api_below->name(ARGUMENTS(__VA_ARGS__), wait_count, wait_list, event));  \
    }
API_COMMANDS(TRACK_COMMAND)

#define TRACK_BYSTANDER(detail, result, name, ...)                                                           \
    static result tracked_##name(PARAMETERS(__VA_ARGS__))                                                    \
    {                                                                                                        \
        return api_below->name(ARGUMENTS(__VA_ARGS__));                                                      \
    }
API_BYSTANDERS(TRACK_BYSTANDER)

static cl_int tracked_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                                     cl_device_id *devices, cl_uint *count)
{
    cl_int status = api_below->clGetDeviceIDs(platform, type, room, devices, count);
    if (status == CL_SUCCESS && (!count || *count > 0) && entries_observer.found_device)
        entries_observer.found_device();
    return status;
}

bool queue_is_out_of_order(const cl_queue_properties *list)
{
    while (list && list[0] && list[0] != CL_QUEUE_PROPERTIES)
        list += 2;
    return list && list[0] && list[1] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static cl_command_queue created_queue(cl_command_queue queue, bool out_of_order)
{
    ledger_created(OBJECT_QUEUE, queue, 0);
    if (queue)
        ledger_note_queue(queue, out_of_order);
    return queue;
}

static cl_command_queue tracked_clCreateCommandQueue(cl_context context, cl_device_id device,
                                                     cl_command_queue_properties properties, cl_int *status)
{
    return created_queue(api_below->clCreateCommandQueue(context, device, properties, status),
                         properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static cl_command_queue tracked_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                   const cl_queue_properties *list,
                                                                   cl_int *status)
{
    cl_command_queue queue = api_below->clCreateCommandQueueWithProperties(context, device, list, status);
    return created_queue(queue, queue && queue_is_out_of_order(list));
}

static cl_int tracked_clFinish(cl_command_queue queue)
{
    cl_int status = api_below->clFinish(queue);
    if (status == CL_SUCCESS)
        ledger_queue_finished(queue);
    return status;
}

static cl_int tracked_clWaitForEvents(cl_uint count, const cl_event *events)
{
    current_driver = drivers_number_of(count > 0 && events ? *events : NULL);
    cl_int status = api_below->clWaitForEvents(count, events);
    bool waited = status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (cl_uint i = 0; waited && events && i < count; i++)
        ledger_event_ended(events[i], true);
    return status;
}

static cl_int tracked_clSetUserEventStatus(cl_event event, cl_int new_status)
{
    if (new_status < 0)
        ledger_before_cancelling();
    cl_int status = api_below->clSetUserEventStatus(event, new_status);
    if (status == CL_SUCCESS)
        ledger_user_event_set();
    return new_status < 0 ? ledger_after_cancelling(event, status) : status;
}

static cl_int tracked_clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value,
                                     size_t *size)
{
    cl_int status = api_below->clGetEventInfo(event, name, room, value, size);
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
        *(cl_int *)value <= CL_COMPLETE)
        ledger_event_ended(event, true);
    return status;
}

static cl_int tracked_clSetEventCallback(cl_event event, cl_int trigger, event_callback callback,
                                         void *user_data)
{
    /* First, because the callback may release the event before the call returns. */
    if (trigger == CL_COMPLETE)
        ledger_event_ended(event, false);
    return callbacks_set_for_event(event, trigger, callback, user_data);
}

static cl_int tracked_clSetMemObjectDestructorCallback(cl_mem memory, destructor_callback callback,
                                                       void *user_data)
{
    return callbacks_set_for_memory(memory, callback, user_data);
}

static void *created_with_storage(enum object_type type, void *handle, size_t size)
{
    ledger_created(type, handle, size);
    return handle;
}

static cl_mem tracked_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                     cl_int *status)
{
    return created_with_storage(OBJECT_MEMORY, api_below->clCreateBuffer(context, flags, size, host, status),
                                size);
}

static cl_mem tracked_clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                                   cl_mem_flags flags, size_t size, void *host,
                                                   cl_int *status)
{
    cl_mem buffer = api_below->clCreateBufferWithProperties(context, properties, flags, size, host, status);
    return created_with_storage(OBJECT_MEMORY, buffer, size);
}

static cl_int tracked_clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                               cl_uint *count)
{
    cl_uint own_count = 0;
    count = count || !kernels ? count : &own_count;
    cl_int status = api_below->clCreateKernelsInProgram(program, room, kernels, count);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count && i < room; i++)
        ledger_created(OBJECT_KERNEL, kernels[i], 0);
    return status;
}

#define TRACK_SUB_DEVICES(name, property)                                                                    \
    static cl_int tracked_##name(cl_device_id parent, const property *properties, cl_uint room,              \
                                 cl_device_id *devices, cl_uint *count)                                      \
    {                                                                                                        \
        cl_uint own_count = 0;                                                                               \
        count = count || !devices ? count : &own_count;                                                      \
        cl_int status = api_below->name(parent, properties, room, devices, count);                           \
        for (cl_uint i = 0; status == CL_SUCCESS && devices && i < *count && i < room; i++)                  \
            ledger_created(OBJECT_SUB_DEVICE, devices[i], 0);                                                \
        return status;                                                                                       \
    }
TRACK_SUB_DEVICES(clCreateSubDevices, cl_device_partition_property)
TRACK_SUB_DEVICES(clCreateSubDevicesEXT, cl_device_partition_property_ext)

static void *tracked_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return created_with_storage(OBJECT_SVM_BLOCK, api_below->clSVMAlloc(context, flags, size, alignment),
                                size);
}

static void tracked_clSVMFree(cl_context context, void *block)
{
    ledger_before_release(OBJECT_SVM_BLOCK, block);
    api_below->clSVMFree(context, block);
}

static cl_int tracked_clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **blocks,
                                       svm_free_callback callback, void *user_data, cl_uint wait_count,
                                       const cl_event *wait_list, cl_event *event)
{
    /* With a callback, the blocks are the program's until it calls clSVMFree. */
    void **freed = callback ? NULL : blocks;
    bool any_held = ledger_before_freeing(count, freed);
    cl_int status =
        api_below->clEnqueueSVMFree(queue, count, blocks, callback, user_data, wait_count, wait_list, event);
    ledger_after_freeing(count, freed, any_held, status);
    return ledger_after_command((struct enqueued){queue, false, wait_count, wait_list, event}, status);
}

static cl_int tracked_clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags,
                                      void *block, size_t size, cl_uint wait_count, const cl_event *wait_list,
                                      cl_event *event)
{
    cl_int status =
        api_below->clEnqueueSVMMap(queue, blocking, flags, block, size, wait_count, wait_list, event);
    if (status == CL_SUCCESS)
        ledger_created(OBJECT_MAP, block, size);
    return ledger_after_command((struct enqueued){queue, blocking, wait_count, wait_list, event}, status);
}

static cl_int tracked_clEnqueueSVMUnmap(cl_command_queue queue, void *block, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *event)
{
    struct ledger_release release = ledger_before_release(OBJECT_MAP, block);
    cl_int status = api_below->clEnqueueSVMUnmap(queue, block, wait_count, wait_list, event);
    return ledger_after_command((struct enqueued){queue, false, wait_count, wait_list, event},
                                ledger_after_release(release, status));
}

static void *mapped(void *address, size_t size, struct enqueued command)
{
    ledger_created(OBJECT_MAP, address, size);
    ledger_after_command(command, address ? CL_SUCCESS : CL_MAP_FAILURE);
    return address;
}

static void *tracked_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                        cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *event, cl_int *status)
{
    void *address = api_below->clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count,
                                                  wait_list, event, status);
    return mapped(address, size, (struct enqueued){queue, blocking, wait_count, wait_list, event});
}

static void *tracked_clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                       cl_map_flags flags, extent origin, extent region, size_t *row_pitch,
                                       size_t *slice_pitch, cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *event, cl_int *status)
{
    void *address = api_below->clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                                 slice_pitch, wait_count, wait_list, event, status);
    return mapped(address, 0, (struct enqueued){queue, blocking, wait_count, wait_list, event});
}

static cl_int tracked_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *address,
                                              cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    struct ledger_release release = ledger_before_release(OBJECT_MAP, address);
    cl_int status = api_below->clEnqueueUnmapMemObject(queue, memory, address, wait_count, wait_list, event);
    return ledger_after_command((struct enqueued){queue, false, wait_count, wait_list, event},
                                ledger_after_release(release, status));
}

static cl_int tracked_clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    return ledger_after_command((struct enqueued){.queue = queue, .event = event},
                                api_below->clEnqueueMarker(queue, event));
}

static cl_int tracked_clEnqueueBarrier(cl_command_queue queue)
{
    return ledger_after_command((struct enqueued){.queue = queue}, api_below->clEnqueueBarrier(queue));
}

static cl_int tracked_clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    return ledger_after_command((struct enqueued){queue, false, count, events, NULL},
                                api_below->clEnqueueWaitForEvents(queue, count, events));
}

static void *tracked_clGetExtensionFunctionAddress(const char *name)
{
    return extensions_wrap(NULL, name, api_below->clGetExtensionFunctionAddress(name));
}

static void *tracked_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return extensions_wrap(platform, name,
                           api_below->clGetExtensionFunctionAddressForPlatform(platform, name));
}

#define TRACKED_ENTRY(detail, result, name, ...) .name = tracked_##name,
const struct api api_tracked = {API_FUNCTIONS(TRACKED_ENTRY, TRACKED_ENTRY, TRACKED_ENTRY)};
