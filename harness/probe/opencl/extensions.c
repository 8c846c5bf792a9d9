/* The parameters of these functions have changed between versions of the extensions, and each driver has its
 * own functions. So one wrapper serves them all, and passes on as many words as any has. */
#include "probe/opencl/extensions.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "probe/opencl/device.h"
#include "probe/opencl/entries.h"
#include "probe/opencl/ledger.h"
#include "probe/opencl/recorder.h"
#include "probe/opencl/routes.h"
#include "probe/opencl/tracked.h"
#include "probe/side_stack.h"
#include "probe/sites.h"
#include "wire/loader.h"

#define WORDS(F) F a, F b, F c, F d, F e, F f, F g, F h, F i, F j, F k, F l, F m, F n, F o, F p
typedef uintptr_t any_function(WORDS(uintptr_t));

/* One for each function of each driver that has been looked up. */
static struct slot {
    _Atomic(any_function *) function;
    _Atomic(const struct function *) extension;
    _Atomic(const struct api *) below;            /* through which it was looked up */
    _Atomic(cl_platform_id) platform;             /* and for which, or NULL */
    _Atomic(const struct function *) description; /* in its driver's version, once that is known */
} slots[256];

struct version_question {
    cl_command_queue queue;
    cl_version version;
};

static void ask_version(void *argument)
{
    struct version_question *question = argument;
    cl_device_id device = NULL;
    inside_probe = true;
    api_below->clGetCommandQueueInfo(question->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device,
                                     NULL);
    question->version = device_command_buffer_version(device);
    inside_probe = false;
}

/* The parameters of a function that records into a command buffer depend on its driver's version of the
 * extension. */
static const struct function *description_of(struct slot *slot, uintptr_t first_argument)
{
    if (!slot->extension->earlier_version)
        return slot->extension;
    if (recorder_description(slot->extension))
        return recorder_description(slot->extension);
    struct version_question question = {
        slot->description ? NULL : ledger_queue_of_command_buffer((const void *)first_argument), 0};
    if (question.queue) {
        side_stack_run(ask_version, &question);
        slot->description = function_in_version(slot->extension, question.version);
    }
    return slot->description;
}

static uintptr_t invoke(void *address, const uintptr_t *a)
{
    return ((any_function *)address)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                                     a[12], a[13], a[14], a[15]);
}

static uintptr_t follow(struct slot *slot, uintptr_t *arguments)
{
    struct opencl_call call = {slot->extension, arguments, (void *)slot->function, invoke};
    struct call_in_progress outer =
        entries_enter((enum function_index)(call.function - functions), slot->below, 0, slot->platform);
    uintptr_t result = tracked_call(&call, recorder_is_on ? description_of(slot, arguments[0]) : NULL);
    entries_leave(outer);
    return result;
}

/* clang-format off */
#define SIXTEEN(X, n) \
    X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) \
    X(n##8) X(n##9) X(n##a) X(n##b) X(n##c) X(n##d) X(n##e) X(n##f)
#define EACH_SLOT(X) \
    SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) \
    SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) \
    SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
/* clang-format on */

#define WRAPPER(number)                                                                                      \
    static uintptr_t wrapper_##number(WORDS(uintptr_t))                                                      \
    {                                                                                                        \
        return follow(&slots[number], (uintptr_t[]){WORDS()});                                               \
    }
EACH_SLOT(WRAPPER)
#define WRAPPER_NAME(n) wrapper_##n,
static any_function *const wrappers[] = {EACH_SLOT(WRAPPER_NAME)};

static void *wrapper_for(cl_platform_id platform, const struct function *extension, any_function *function)
{
    /* On a 32-bit system, flags and sizes take different numbers of words. */
    for (size_t i = 0; sizeof(uintptr_t) == sizeof(cl_ulong) && i < sizeof slots / sizeof *slots; i++) {
        any_function *taken = NULL;
        if (atomic_compare_exchange_strong(&slots[i].function, &taken, function))
            slots[i].extension = extension;
        if (slots[i].function == function && slots[i].extension == extension) {
            slots[i].below = api_below;
            slots[i].platform = platform;
            return (void *)wrappers[i];
        }
    }
    return NULL;
}

static bool is_harmless(const char *name)
{
    static const char *const starts[] = {"clGet", "clSet", "clIcd", "clLogMessages", "clUnload"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void *extensions_wrap(cl_platform_id platform, const char *name, void *function)
{
    enum function_index call = function ? routes_call_named(name) : CALL_COUNT;
    if (call != CALL_COUNT)
        return routes_wrap(call, function, NULL);
    /* Only a loader asks for this, and one whose calls are followed does not ask through the probe. */
    if (function && strcmp(name, DRIVER_PLATFORM_LIST) == 0 && entries_observer.opened_driver)
        entries_observer.opened_driver();
    void *wrapper = NULL;
    const struct function *extension = function ? function_named(name) : NULL;
    if (extension && extension->extension)
        wrapper = wrapper_for(platform, extension, (any_function *)function);
    if (function && !wrapper && !is_harmless(name))
        ledger_note_unfollowed(name);
    return wrapper ? wrapper : function;
}
