/* The two ways in which calls reach the wrappers: as a layer, or else as exported functions that the dynamic
 * linker finds before the loader's. */
#include "probe/opencl/entries.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe/library.h"
#include "probe/opencl/recorder.h"
#include "probe/sites.h"

static pthread_once_t loader_lookup = PTHREAD_ONCE_INIT;
static struct api loader;
static atomic_bool layer_is_attached;

bool entries_use_layer(void)
{
    return layer_is_attached;
}

#define CALL_NAME(detail, result, name, ...) #name,
const char *const call_names[CALL_COUNT] = {API_FUNCTIONS(CALL_NAME, CALL_NAME, CALL_NAME)
                                                API_EXTENSIONS(CALL_NAME)};
_Static_assert((int)CALL_COUNT <= (int)WIRE_MOST_FUNCTIONS, "the channel has room for every function");

struct observer entries_observer;

const char *entries_enter(enum call call)
{
    const char *outer = current_call;
    if (entries_observer.before_call)
        entries_observer.before_call(call);
    current_call = call_names[call];
    return outer;
}

void entries_leave(const char *outer_call)
{
    current_call = outer_call;
}

/* A recorded call is a function of its own, so that the others do not pay for its stack. */
#define ENTRY(keep, give, word, result, name, ...)                                                           \
    __attribute__((noinline)) static result record_##name(PARAMETERS(__VA_ARGS__))                           \
    {                                                                                                        \
        const uintptr_t arguments[] = {WORDS_OF(__VA_ARGS__)};                                               \
        struct wire_call record;                                                                             \
        recorder_begin(&record, CALL_##name, arguments);                                                     \
        keep api_tracked.name(ARGUMENTS(__VA_ARGS__));                                                       \
        recorder_end(&record, arguments, (uintptr_t)(word));                                                 \
        give;                                                                                                \
    }                                                                                                        \
    static result enter_##name(PARAMETERS(__VA_ARGS__))                                                      \
    {                                                                                                        \
        const char *outer = entries_enter(CALL_##name);                                                      \
        keep(recorder_is_on ? record_##name : api_tracked.name)(ARGUMENTS(__VA_ARGS__));                     \
        entries_leave(outer);                                                                                \
        give;                                                                                                \
    }

static _Noreturn void loader_lacks(const char *name)
{
    fprintf(stderr, "the OpenCL loader is missing or too old: there is no %s\n", name);
    _Exit(127);
}

#define LOOK_UP(detail, result, name, ...) loader.name = (__typeof__(loader.name))dlsym(library, #name);

static void look_up_loader(void)
{
    /* A loader that came with a plug-in or a Python module is not among the libraries that follow this one.
     */
    void *library = dlsym(RTLD_NEXT, "clCreateContext") ? RTLD_NEXT : library_open_loader();
    library = library ? library : RTLD_NEXT;
    API_FUNCTIONS(LOOK_UP, LOOK_UP, LOOK_UP)
    api_below = loader;
    dlerror();
}

const void *entries_find_loader(void)
{
    pthread_once(&loader_lookup, look_up_loader);
    return (const void *)loader.clCreateContext;
}

/* With the layer attached, a call goes to the loader untouched and is counted when it comes back. */
#define EXPORT(give, result, name, ...)                                                                      \
    PROBE_EXPORT result name(PARAMETERS(__VA_ARGS__))                                                        \
    {                                                                                                        \
        pthread_once(&loader_lookup, look_up_loader);                                                        \
        if (!loader.name)                                                                                    \
            loader_lacks(#name);                                                                             \
        give(layer_is_attached ? loader.name : enter_##name)(ARGUMENTS(__VA_ARGS__));                        \
    }

#define DEFINE_FUNCTION(detail, result, ...)                                                                 \
    ENTRY(result value =, return value, value, result, __VA_ARGS__) EXPORT(return, result, __VA_ARGS__)
#define DEFINE_COMMAND(...) DEFINE_FUNCTION(__VA_ARGS__, WAIT_LIST_AND_EVENT)
#define DEFINE_PROCEDURE(detail, ...) ENTRY(, , 0, __VA_ARGS__) EXPORT(, __VA_ARGS__)
API_FUNCTIONS(DEFINE_FUNCTION, DEFINE_COMMAND, DEFINE_PROCEDURE)

#define ATTACH(detail, result, name, ...)                                                                    \
    if (offsetof(cl_icd_dispatch, name) / sizeof(void *) < entry_count && below->name) {                     \
        api_below.name = (__typeof__(api_below.name))below->name;                                            \
        own->name = (__typeof__(own->name))enter_##name;                                                     \
    }

PROBE_EXPORT void clleak_attach_layer(size_t entry_count, const cl_icd_dispatch *below, cl_icd_dispatch *own)
{
    pthread_once(&loader_lookup, look_up_loader);
    /* A second loader in the process, or the layer named twice, must not make the wrappers call themselves.
     */
    if (atomic_exchange(&layer_is_attached, true))
        return;
    API_FUNCTIONS(ATTACH, ATTACH, ATTACH)
}
