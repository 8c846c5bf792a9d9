#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "calls.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wire/functions.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(clCreateCommandQueue) X(clCreateSubBuffer) X(clCreateImage) X(clCreateSampler) X(clCreateKernel) \
    X(clCreateBuffer) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
    X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect) X(clEnqueueReadImage) \
    X(clEnqueueWriteImage) X(clEnqueueCopyImage) X(clEnqueueFillImage) X(clEnqueueCopyImageToBuffer) \
    X(clEnqueueCopyBufferToImage) X(clEnqueueMapBuffer) X(clEnqueueMapImage) X(clEnqueueUnmapMemObject) \
    X(clEnqueueMigrateMemObjects) X(clEnqueueNDRangeKernel) X(clEnqueueNativeKernel) X(clEnqueueMarkerWithWaitList) \
    X(clEnqueueBarrierWithWaitList) X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clEnqueueSVMMap) \
    X(clBuildProgram)

/* Every argument of OpenCL fits a word, and a function ignores the words that it does not take. */
#define WORDS(F) F a, F b, F c, F d, F e, F f, F g, F h, F i, F j, F k, F l, F m, F n
/* clang-format on */
typedef uintptr_t any_function(WORDS(uintptr_t));

struct fault {
    const char *name;
    size_t offset;
    any_function *wrapper, *real;
    char outcome[16];
    bool crashes, hangs;
    size_t size;
};

static cl_icd_dispatch real;
/* The one command that waits for a user event, and its block. */
static struct {
    cl_event event;
    const struct fault *fault;
    void *block;
} waiting;

/* As in real drivers, where every call allocates through the same few functions. */
#define HELPER(name, inner)                                                                                  \
    __attribute__((noinline)) static void *name(size_t size)                                                 \
    {                                                                                                        \
        void *volatile block = inner(size);                                                                  \
        return block;                                                                                        \
    }
HELPER(allocate_bytes, malloc)
HELPER(allocate_aligned, allocate_bytes)
HELPER(allocate_object, allocate_aligned)
HELPER(allocate_command, allocate_object)
static void *(*allocate)(size_t) = malloc;

static bool is_short_of_cores(void)
{
    cpu_set_t cores;
    return getenv("CLLEAK_FAULTY_BUSY") ||
           (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1);
}

/* The outcomes that are a call's completing, and something more. */
static const char *kind_of_completing(const struct fault *fault, const struct function *function,
                                      const uintptr_t *arguments)
{
    bool asks_for_event =
        function_is_command(function) && arguments[function_parameter(function, TYPE_NEW_EVENT)];
    bool holds = (!strcmp(fault->outcome, "event") && asks_for_event) ||
                 (!strcmp(fault->outcome, "race") && is_short_of_cores());
    return holds ? fault->outcome : "completes";
}

static void settle(const struct fault *fault, const char *outcome, void *block)
{
    static int *volatile nowhere;
    if (strcmp(outcome, fault->outcome) != 0)
        free(block);
    else if (fault->crashes)
        *nowhere = 0; /* NOLINT(clang-analyzer-core.NullDereference): the planted crash */
    else if (fault->hangs)
        sleep(3600);
}

static cl_event open_user_event(const struct function *function, const uintptr_t *arguments)
{
    int place = function_parameter(function, TYPE_WAIT_LIST);
    for (cl_uint i = 0; place > 0 && i < (cl_uint)arguments[place - 1]; i++) {
        cl_event event = ((const cl_event *)arguments[place])[i];
        cl_command_type type;
        cl_int status;
        real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
        real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (type == CL_COMMAND_USER && status > CL_COMPLETE)
            return event;
    }
    return NULL;
}

/* A file tells each later process that one has hung. */
static uintptr_t fail_or_hang_once(const struct fault *fault)
{
    const char *file = getenv("CLLEAK_FAULTY_HAS_HUNG");
    if (fault->hangs && file && open(file, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0)
        sleep(3600);
    return (uintptr_t)CL_INVALID_OPERATION;
}

static uintptr_t after_call(const struct fault *fault, const uintptr_t *arguments, uintptr_t result,
                            void *block)
{
    const struct function *function = function_named(fault->name);
    bool is_refused = function->result == TYPE_STATUS ? (cl_int)result != CL_SUCCESS : !result;
    cl_event event = is_refused ? NULL : open_user_event(function, arguments);
    if (!event) {
        settle(fault, is_refused ? "refused" : kind_of_completing(fault, function, arguments), block);
        return !strcmp(fault->outcome, "fails") && function->result == TYPE_STATUS ? fail_or_hang_once(fault)
                                                                                   : result;
    }
    free(waiting.block);
    waiting.event = event;
    waiting.fault = fault;
    waiting.block = block;
    return result;
}

static cl_int set_user_event_status(cl_event event, cl_int status)
{
    if (event == waiting.event) {
        settle(waiting.fault, status < 0 ? "cancelled" : "waits", waiting.block);
        memset(&waiting, 0, sizeof waiting);
    }
    return real.clSetUserEventStatus(event, status);
}

/* It handles the failure of its first allocation well, that of its second with a leak, and that of its third
 * with a crash. */
__attribute__((noinline)) static bool allocate_carelessly(size_t size)
{
    void *volatile first = malloc(size);
    void *volatile second = first ? malloc(size) : NULL;
    if (!second)
        return false; /* NOLINT(clang-analyzer-unix.Malloc): the planted leak */
    volatile char *volatile third = malloc(size);
    *third = 0;
    free((void *)third);
    free(second);
    free(first);
    return true;
}

/* Hangs if any of its four allocations fails. */
static void allocate_stubbornly(size_t size)
{
    for (int i = 0; i < 4; i++) {
        void *volatile block = malloc(size);
        while (!block)
            pause();
        free(block);
    }
}

/* Crashes if any of its twelve allocations fails, as a compiler would. */
static void allocate_unchecked(size_t size)
{
    for (int i = 0; i < 12; i++) {
        volatile char *volatile block = malloc(size);
        *block = 0;
        free((void *)block);
    }
}

/* Unless it goes through the helpers, each allocates by itself, so that each leak has a stack of its own. */
#define WRAPPER(function)                                                                                    \
    static struct fault fault_of_##function;                                                                 \
    static uintptr_t faulty_##function(WORDS(uintptr_t))                                                     \
    {                                                                                                        \
        if (!strcmp(fault_of_##function.outcome, "careless") &&                                              \
            !allocate_carelessly(fault_of_##function.size))                                                  \
            return (uintptr_t)CL_OUT_OF_HOST_MEMORY;                                                         \
        if (!strcmp(fault_of_##function.outcome, "stubborn"))                                                \
            allocate_stubbornly(fault_of_##function.size);                                                   \
        if (!strcmp(fault_of_##function.outcome, "unchecked"))                                               \
            allocate_unchecked(fault_of_##function.size);                                                    \
        uintptr_t result = fault_of_##function.real(WORDS());                                                \
        return after_call(&fault_of_##function, (uintptr_t[]){WORDS()}, result,                              \
                          allocate(fault_of_##function.size));                                               \
    }                                                                                                        \
    static struct fault fault_of_##function = {#function, offsetof(cl_icd_dispatch, function),               \
                                               .wrapper = faulty_##function};
FUNCTIONS(WRAPPER)

void calls_plant_faults(cl_icd_dispatch *table, const char *list)
{
#define ADDRESS(function) &fault_of_##function,
    static struct fault *const faults[] = {FUNCTIONS(ADDRESS) NULL};
    real.clGetEventInfo = table->clGetEventInfo;
    real.clSetUserEventStatus = table->clSetUserEventStatus;
    table->clSetUserEventStatus = set_user_event_status;
    allocate = getenv("CLLEAK_FAULTY_HELPERS") ? allocate_command : malloc;
    char name[64];
    char outcome[16];
    for (int length; sscanf(list, " %63[^:]:%15[a-z]%n", name, outcome, &length) == 2;) {
        struct fault *const *found = faults;
        while (*found && strcmp((*found)->name, name) != 0)
            found++;
        /* A mistyped fault must not look like a clean driver. */
        if (!*found)
            abort();
        struct fault *fault = *found;
        memcpy(fault->outcome, outcome, sizeof outcome);
        fault->crashes = list[length] == '!';
        fault->hangs = list[length] == '?';
        list += length + (fault->crashes || fault->hangs);
        char *end = (char *)list;
        fault->size = *list == '=' ? strtoul(list + 1, &end, 10) : 40;
        list = end;
        memcpy(&fault->real, (char *)table + fault->offset, sizeof fault->real);
        memcpy((char *)table + fault->offset, &fault->wrapper, sizeof fault->wrapper);
    }
}
