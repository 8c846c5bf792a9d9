/* Carries out each call as far as the host can see. Overruns are added to the file CLLEAK_ACCEPTING_LOG. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "objects.h"

cl_icd_dispatch dispatch;

static void note_overrun(const struct request *command)
{
    const char *overrun = overrun_of(command);
    const char *path = getenv("CLLEAK_ACCEPTING_LOG");
    FILE *log = overrun && path ? fopen(path, "a") : NULL;
    if (overrun && !log)
        abort();
    if (log) {
        fprintf(log, "%s: %s\n", command->function->name, overrun);
        fclose(log);
    }
}

static void put(uintptr_t place, const void *value, size_t size)
{
    if (place)
        memcpy((void *)place, value, size);
}

static void set_argument(const struct request *request)
{
    struct object *kernel = (void *)request->words[0];
    struct object *const *handle = (const void *)request_word(request, TYPE_VALUE);
    /* No kernel of the project takes a plain value as wide as a handle. */
    const struct object *memory = handle && request_word(request, TYPE_VALUE_SIZE) == sizeof(void *)
                                      ? *handle
                                      : block_at((void *)request_word(request, TYPE_POINTER));
    kernel->arguments[(cl_uint)request->words[1] % MOST_KERNEL_ARGUMENTS] =
        (struct kernel_argument){true, memory ? memory->room : 0};
}

/* For the calls that put a list of handles, and its length, in their last two arguments. */
static void list_handles(const struct request *request, cl_uint count, struct object *only)
{
    size_t last = (size_t)request->function->parameter_count - 1;
    struct object **handles = (void *)request->words[last - 1];
    for (cl_uint i = 0; handles && i < count && i < (cl_uint)request->words[last - 2]; i++)
        handles[i] = only ? only : object_create(request);
    put(request->words[last], &count, sizeof count);
}

static uintptr_t enqueue(const struct request *command)
{
    const struct object *memory = (const void *)request_word(command, TYPE_MEMORY);
    void *const *freed = (const void *)request_word(command, TYPE_BLOCKS_TO_FREE);
    note_overrun(command);
    if (request_word(command, TYPE_NEW_EVENT))
        *(struct object **)request_word(command, TYPE_NEW_EVENT) = object_create(command);
    if (command->function->effect == EFFECT_ENQUEUE_FREE && !request_word(command, TYPE_FREE_CALLBACK))
        for (cl_uint i = 0; freed && i < (cl_uint)request_word(command, TYPE_COUNT); i++)
            object_release(block_at(freed[i]));
    if (command->function->result != TYPE_MAP || !memory)
        return 0;
    put(request_word(command, TYPE_OUTPUT), &(size_t){memory->pixels[0] * memory->pixel_size},
        sizeof(size_t));
    return (uintptr_t)memory->bytes + request_word(command, TYPE_OFFSET);
}

static uintptr_t carry_out(const struct request *request)
{
    const struct function *function = request->function;
    struct object *first = (void *)request->words[0];
    put(request_word(request, TYPE_ERROR_CODE), &(cl_int){CL_SUCCESS}, sizeof(cl_int));
    if (function_is_command(function) || function->effect == EFFECT_RECORD)
        return enqueue(request);
    if (function->effect == EFFECT_CREATE && function->result != TYPE_STATUS) {
        struct object *object = object_create(request);
        uintptr_t handle = function->result == TYPE_SVM_BLOCK ? (uintptr_t)object->bytes : (uintptr_t)object;
        if (!handle)
            object_release(object);
        return handle;
    }
    if (function->effect == EFFECT_CREATE)
        list_handles(request, function_takes(function, TYPE_NEW_KERNELS) ? 2 : 1, NULL);
    else if (request_is(request, "clGetPlatformIDs") || request_is(request, "clGetDeviceIDs"))
        list_handles(request, 1, request_is(request, "clGetDeviceIDs") ? &device : &platform);
    else if (strstr(function->name, "Info") && function->effect == EFFECT_NONE)
        return (uintptr_t)query_answer(request);
    else if (request_is(request, "clGetSemaphoreHandleForTypeKHR"))
        put(request_word(request, TYPE_OUTPUT), &(int){eventfd(0, EFD_CLOEXEC)}, sizeof(int));
    else if (function->effect == EFFECT_RETAIN)
        first->references++;
    else if (function->effect == EFFECT_RELEASE || function->effect == EFFECT_FREE)
        object_release(request_word(request, TYPE_SVM_BLOCK)
                           ? block_at((void *)request_word(request, TYPE_SVM_BLOCK))
                           : first);
    else if (function->effect == EFFECT_SET_ARGUMENT)
        set_argument(request);
    else if (request_is(request, "clSetEventCallback") && request_word(request, TYPE_EVENT_CALLBACK))
        ((void (*)(struct object *, cl_int, void *))request->words[2])(first, CL_COMPLETE,
                                                                       (void *)request->words[3]);
    else if (request_is(request, "clSetMemObjectDestructorCallback")) {
        first->on_release = (void (*)(struct object *, void *))request->words[1];
        first->user_data = (void *)request->words[2];
    }
    return CL_SUCCESS;
}

static void plant_leak(const struct request *request)
{
    static void **volatile latest;
    const char *leaking = getenv("CLLEAK_ACCEPTING_LEAK");
    const char *size = getenv("CLLEAK_ACCEPTING_LEAK_BYTES");
    if (!leaking || !request_is(request, leaking))
        return;
    void **block = malloc(size ? strtoul(size, NULL, 10) : 200);
    if (block && getenv("CLLEAK_ACCEPTING_HOLDS_LEAK"))
        *block = latest;
    latest = block;
}

static uintptr_t serve(struct request request)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    /* The device gives no version of cl_khr_command_buffer, and so has the earlier one. */
    request.function = function_in_version(request.function, 0);
    pthread_mutex_lock(&lock);
    uintptr_t result = carry_out(&request);
    plant_leak(&request);
    pthread_mutex_unlock(&lock);
    return result;
}

/* A function ignores the words that it does not take. */
#define WORDS(F) F a, F b, F c, F d, F e, F f, F g, F h, F i, F j, F k, F l, F m, F n, F o, F p
#define CORE(result, name, ...)                                                                              \
    static uintptr_t accept_##name(WORDS(uintptr_t))                                                         \
    {                                                                                                        \
        return serve((struct request){&functions[CALL_##name], {WORDS()}});                                  \
    }
#define EXTENSION(extension, ...) CORE(__VA_ARGS__)
#include "wire/functions.inc"

static void *const entries[CALL_COUNT] = {
#define CORE(result, name, ...) [CALL_##name] = (void *)accept_##name,
#define EXTENSION(extension, ...) CORE(__VA_ARGS__)
#include "wire/functions.inc"
};

static void *find_function(cl_platform_id id, const char *wanted)
{
    const struct function *function = function_named(wanted);
    if (function && (is_offered(function) || function == &functions[CALL_clGetPlatformInfo]))
        return entries[function - functions];
    return strcmp(wanted, "clIcdGetPlatformIDsKHR") == 0 ? entries[CALL_clGetPlatformIDs] : NULL;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
#define CORE(result, name, ...) dispatch.name = entries[CALL_##name];
#include "wire/functions.inc"
    dispatch.clGetExtensionFunctionAddressForPlatform = find_function;
    return find_function(NULL, func_name);
}
