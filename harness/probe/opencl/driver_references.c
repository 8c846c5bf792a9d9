#include "probe/opencl/driver_references.h"

#include <string.h>
#include <unistd.h>

#include "probe/opencl/ledger.h"
#include "probe/sites.h"

enum {
    MOST_OBJECTS = 64,
    /* A driver's thread may drop a command's references just after clFinish has returned. */
    MICROSECONDS_TO_SETTLE = 500,
    MOST_TRIES_TO_SETTLE = 20
};

struct counts {
    struct counted {
        uintptr_t handle;
        int64_t references;
        enum object_type type;
        uint32_t site;
    } items[MOST_OBJECTS];
    size_t count;
};

struct wire_driver_references *driver_references;
static _Atomic int calls_in_progress, unset_user_events;

static cl_int ask_count(struct ledger_object object, cl_uint *count)
{
    void *handle = (void *)object.handle;
    switch (object.type) {
    case OBJECT_CONTEXT:
        return api_below->clGetContextInfo(handle, CL_CONTEXT_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_QUEUE:
        return api_below->clGetCommandQueueInfo(handle, CL_QUEUE_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_MEMORY:
        return api_below->clGetMemObjectInfo(handle, CL_MEM_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_SAMPLER:
        return api_below->clGetSamplerInfo(handle, CL_SAMPLER_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_PROGRAM:
        return api_below->clGetProgramInfo(handle, CL_PROGRAM_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_KERNEL:
        return api_below->clGetKernelInfo(handle, CL_KERNEL_REFERENCE_COUNT, sizeof *count, count, NULL);
    case OBJECT_EVENT:
        return api_below->clGetEventInfo(handle, CL_EVENT_REFERENCE_COUNT, sizeof *count, count, NULL);
    default:
        return CL_INVALID_VALUE;
    }
}

static void add_count(void *context, struct ledger_object object)
{
    struct counts *counts = context;
    cl_uint references;
    if (counts->count == MOST_OBJECTS)
        driver_references->is_unreliable = true;
    else if (ask_count(object, &references) == CL_SUCCESS)
        counts->items[counts->count++] =
            (struct counted){object.handle, references, object.type, object.site};
}

/* Under the ledger's lock, no other thread can release what is being asked about. */
static void read_counts(struct counts *counts)
{
    counts->count = 0;
    ledger_lock();
    ledger_walk(add_count, counts);
    ledger_unlock();
}

static void read_settled_counts(struct counts *counts)
{
    read_counts(counts);
    for (int try = 0; try < MOST_TRIES_TO_SETTLE; try++) {
        struct counts earlier = *counts;
        usleep(MICROSECONDS_TO_SETTLE);
        read_counts(counts);
        if (counts->count == earlier.count &&
            memcmp(counts->items, earlier.items, counts->count * sizeof *counts->items) == 0)
            return;
    }
}

static const struct counted *find(const struct counts *counts, uintptr_t handle)
{
    for (size_t i = 0; i < counts->count; i++)
        if (counts->items[i].handle == handle)
            return &counts->items[i];
    return NULL;
}

static const struct function *maker_of(const struct counted *object)
{
    return function_named(sites_trace()->sites[object->site].call);
}

/* What the last release of an object gives back was taken by the call that made it. */
static void book_changes(const struct opencl_call *call, const struct counts *before,
                         const struct counts *after)
{
    int own_change = (call->function->effect == EFFECT_RETAIN) - (call->function->effect == EFFECT_RELEASE);
    const struct counted *subject = own_change ? find(before, call->arguments[0]) : NULL;
    const struct function *taker = subject && own_change < 0 ? maker_of(subject) : call->function;
    for (const struct counted *now = after->items; taker && now < after->items + after->count; now++) {
        const struct counted *earlier = find(before, now->handle);
        if (earlier)
            driver_references->taken[now->type][taker - functions] +=
                (int32_t)(now->references - earlier->references - (earlier == subject ? own_change : 0));
    }
}

uintptr_t driver_references_count(const struct opencl_call *call, cl_command_queue queue,
                                  uintptr_t (*follow)(const struct opencl_call *))
{
    /* Of calls that overlap, as a callback's do, none can be told from the others. */
    if (calls_in_progress++ > 0) {
        driver_references->is_unreliable = true;
        return follow(call);
    }
    struct counts before;
    struct counts after;
    read_counts(&before);
    uintptr_t result = follow(call);
    unset_user_events += (call->function->result == TYPE_USER_EVENT && result) -
                         (call->function->effect == EFFECT_SET_STATUS && (cl_int)result == CL_SUCCESS);
    if (queue && unset_user_events <= 0)
        api_below->clFinish(queue);
    read_settled_counts(&after);
    book_changes(call, &before, &after);
    calls_in_progress--;
    return result;
}
