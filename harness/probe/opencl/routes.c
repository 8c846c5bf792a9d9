#include "probe/opencl/routes.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe/library.h"
#include "probe/opencl/entries.h"
#include "probe/side_stack.h"
#include "probe/sites.h"
#include "wire/loader.h"

/* A pointer to a function cannot carry its route, so each route has a set of functions of its own. */
#define EACH_ROUTE(X, ...)                                                                                   \
    X(0, __VA_ARGS__)                                                                                        \
    X(1, __VA_ARGS__)                                                                                        \
    X(2, __VA_ARGS__)                                                                                        \
    X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)
enum {
    ROUTE_COUNT = 8
};

union api_table {
    struct api by_name;
    void *by_call[FIRST_EXTENSION_CALL];
};

enum route_kind {
    ROUTE_LINKED,
    ROUTE_LOOKED_UP,
    ROUTE_LAYER,
};

static struct route {
    union api_table below; /* first, so that `api_below` is also the route */
    atomic_bool is_forwarded[FIRST_EXTENSION_CALL];
    /* A hash of its kind and of the library's path, since a library that is loaded again may lie elsewhere.
     */
    uint64_t identity;
    const void *library;
    enum route_kind kind;
} routes[ROUTE_COUNT], linked;
static _Atomic size_t route_count;
/* Guards the choice of a route. The dynamic linker is never called under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_once_t linked_lookup = PTHREAD_ONCE_INIT;
static atomic_bool has_layer;

bool routes_have_layer(void)
{
    return has_layer;
}

void routes_forget_lock(void)
{
    pthread_mutex_init(&lock, NULL);
}

enum function_index routes_call_named(const char *name)
{
    for (enum function_index call = 0;
         name[0] == 'c' && name[1] == 'l' && call < (enum function_index)FIRST_EXTENSION_CALL; call++)
        if (name[2] == functions[call].name[2] && strcmp(name, functions[call].name) == 0)
            return call;
    return CALL_COUNT;
}

static void look_up_all(void *handle, union api_table *table)
{
    for (size_t call = 0; call < FIRST_EXTENSION_CALL; call++)
        table->by_call[call] = dlsym(handle, functions[call].name);
    dlerror();
}

static cl_int offer_no_platform(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

/* A loader that came with a plug-in or a Python module is not among the libraries that follow this one. */
static void look_up_linked(void *unused)
{
    const char *loader = library_find_loader().path;
    bool was_inside = inside_probe;
    inside_probe = true;
    if (dlsym(RTLD_NEXT, "clCreateContext") || dlsym(RTLD_NEXT, "clGetPlatformIDs")) {
        look_up_all(RTLD_NEXT, &linked.below);
    } else if (!loader && route_count > 0) {
        linked.below = routes[0].below;
    } else {
        void *handle = dlopen(loader ? loader : "libOpenCL.so.1", RTLD_LAZY);
        look_up_all(handle ? handle : RTLD_NEXT, &linked.below);
    }
    inside_probe = was_inside;
    /* A program with a weak reference to it finds the probe's, and takes it for a sign that there is a
     * loader. */
    if (!linked.below.by_name.clGetPlatformIDs)
        linked.below.by_name.clGetPlatformIDs = offer_no_platform;
}

static void look_up_linked_aside(void)
{
    side_stack_run(look_up_linked, NULL);
}

const struct api *routes_linked(void)
{
    pthread_once(&linked_lookup, look_up_linked_aside);
    return &linked.below.by_name;
}

bool routes_have_library(void)
{
    return route_count > 0 || library_find_loader().path;
}

static struct route *route_to(const struct api *functions_below)
{
    return (struct route *)functions_below;
}

const void *routes_current_loader(void)
{
    const void *function = (const void *)api_below->clCreateContext;
    if (route_to(api_below)->kind != ROUTE_LAYER)
        return function;
    /* What is below a layer may be another layer, or a loader that is part of the program. */
    struct loaded_library library = library_at(function);
    return library.path && wire_names_loader(library.path) ? function : library_find_loader().address;
}

bool routes_may_open_driver(enum function_index call)
{
    return call == CALL_clGetPlatformInfo || call == CALL_clGetExtensionFunctionAddress;
}

bool routes_is_forwarded(const struct api *below, enum function_index call)
{
    return atomic_load_explicit(&route_to(below)->is_forwarded[call], memory_order_relaxed);
}

void routes_note_forwarding(const struct api *from, const struct api *to, enum function_index call)
{
    struct route *route = route_to(from);
    const void *library = library_at(route->below.by_call[call]).address;
    for (enum function_index other = 0; other < (enum function_index)FIRST_EXTENSION_CALL; other++)
        if (route_to(to)->kind == ROUTE_LAYER ||
            (!routes_may_open_driver(other) && library_at(route->below.by_call[other]).address == library))
            route->is_forwarded[other] = true;
}

static _Noreturn void loader_lacks(const char *name)
{
    fprintf(stderr, "the OpenCL loader is missing or too old: there is no %s\n", name);
    _Exit(127);
}

#define WRAPPER(index, result, name, parameters)                                                             \
    static c_##result route_##index##_##name(PARAMETERS parameters)                                          \
    {                                                                                                        \
        entries_destination = &routes[index].below.by_name;                                                  \
        return enter_##name(ARGUMENTS parameters);                                                           \
    }

/* The symbol has OpenCL's name, which Khronos' header has declared with other types. */
#define CORE(result, name, parameters, ...)                                                                  \
    PROBE_EXPORT c_##result exported_##name(PARAMETERS parameters) __asm__(#name);                           \
    c_##result exported_##name(PARAMETERS parameters)                                                        \
    {                                                                                                        \
        entries_destination = routes_linked();                                                               \
        if (!linked.below.by_name.name)                                                                      \
            loader_lacks(#name);                                                                             \
        return enter_##name(ARGUMENTS parameters);                                                           \
    }                                                                                                        \
    EACH_ROUTE(WRAPPER, result, name, parameters)
#include "wire/functions.inc"

static void *const wrappers[FIRST_EXTENSION_CALL][ROUTE_COUNT] = {
#define WRAPPER_NAME(index, name) (void *)route_##index##_##name,
#define CORE(result, name, ...) {EACH_ROUTE(WRAPPER_NAME, name)},
#include "wire/functions.inc"
};

/* Stands in for any function that a library lacks, which only the probe's own questions can then reach. */
static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

/* Returns ROUTE_COUNT if all are taken. */
static size_t open_route(enum route_kind kind, struct loaded_library library, const union api_table *below)
{
    uint64_t identity = kind;
    for (const char *letter = library.path; *letter; letter++)
        identity = hash_mix(identity, (unsigned char)*letter);
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < route_count && routes[index].identity != identity)
        index++;
    if (index < ROUTE_COUNT) {
        bool has_moved = routes[index].library != library.address;
        for (size_t call = 0; call < FIRST_EXTENSION_CALL; call++)
            if (below->by_call[call] || has_moved)
                routes[index].below.by_call[call] =
                    below->by_call[call] ? below->by_call[call] : (void *)refuse;
        routes[index].identity = identity;
        routes[index].library = library.address;
        routes[index].kind = kind;
        route_count += index == route_count;
    }
    pthread_mutex_unlock(&lock);
    return index;
}

struct wrapping {
    enum function_index call;
    void *function; /* which becomes its wrapper */
    void *handle;
};

static void wrap_in_new_route(void *argument)
{
    struct wrapping *wrapping = argument;
    struct loaded_library library = library_at(wrapping->function);
    if (library.address == library_at(routes).address)
        return;
    /* The probe asks questions of its own, through functions that the program may never look up. */
    union api_table below = {0};
    inside_probe = true;
    if (wrapping->handle)
        look_up_all(wrapping->handle, &below);
    else
        below.by_name = *api_below;
    inside_probe = false;
    below.by_call[wrapping->call] = wrapping->function;
    library.path = library.path ? library.path : functions[wrapping->call].name;
    size_t index = open_route(ROUTE_LOOKED_UP, library, &below);
    if (index < ROUTE_COUNT)
        wrapping->function = wrappers[wrapping->call][index];
    else if (entries_observer.missed_calls)
        entries_observer.missed_calls();
}

void *routes_wrap(enum function_index call, void *function, void *handle)
{
    for (size_t i = 0; i < route_count; i++)
        if (routes[i].below.by_call[call] == function && routes[i].kind == ROUTE_LOOKED_UP)
            return wrappers[call][i];
    struct wrapping wrapping = {call, function, handle};
    side_stack_run(wrap_in_new_route, &wrapping);
    return wrapping.function;
}

PROBE_EXPORT void clleak_attach_layer(size_t entry_count, const cl_icd_dispatch *below, cl_icd_dispatch *own)
{
    static const size_t places[] = {
#define CORE(result, name, ...) offsetof(cl_icd_dispatch, name) / sizeof(void *),
#include "wire/functions.inc"
    };
    union api_table table = {0};
    for (size_t call = 0; call < FIRST_EXTENSION_CALL; call++)
        if (places[call] < entry_count)
            memcpy(&table.by_call[call], (void *const *)below + places[call], sizeof(void *));
    struct loaded_library library = library_at((const void *)table.by_name.clCreateContext);
    /* A layer that is named twice finds itself below. */
    if (!library.path || library.address == library_at(routes).address)
        return;
    size_t index = open_route(ROUTE_LAYER, library, &table);
    if (index == ROUTE_COUNT)
        return;
    for (size_t call = 0; call < FIRST_EXTENSION_CALL; call++)
        if (table.by_call[call])
            memcpy((void **)own + places[call], &wrappers[call][index], sizeof(void *));
    has_layer = true;
    if (entries_observer.became_layer)
        entries_observer.became_layer();
}
