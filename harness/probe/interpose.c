/* Exports the OpenCL functions, so that the dynamic linker sends the program's calls to the wrappers. */
#include "probe/api.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "probe/symbols.h"

static pthread_once_t loader_lookup = PTHREAD_ONCE_INIT;

#define LOOK_UP(detail, result, name, ...)                                                                   \
    api_below.name = (__typeof__(api_below.name))dlsym(RTLD_NEXT, #name);

static void look_up_loader(void)
{
    API_FUNCTIONS(LOOK_UP, LOOK_UP)
}

static _Noreturn void loader_lacks(const char *name)
{
    fprintf(stderr, "the OpenCL loader is too old: it has no %s\n", name);
    _Exit(127);
}

#define INTERPOSE(return_if_any, result, name, ...)                                                          \
    PROBE_EXPORT result name(PARAMETERS(__VA_ARGS__))                                                        \
    {                                                                                                        \
        pthread_once(&loader_lookup, look_up_loader);                                                        \
        if (!api_below.name)                                                                                 \
            loader_lacks(#name);                                                                             \
        return_if_any api_tracked.name(ARGUMENTS(__VA_ARGS__));                                              \
    }
#define INTERPOSE_FUNCTION(detail, ...) INTERPOSE(return, __VA_ARGS__)
#define INTERPOSE_COMMAND(detail, ...) INTERPOSE(return, __VA_ARGS__, WAIT_LIST_AND_EVENT)

API_CREATORS(INTERPOSE_FUNCTION)
API_RETAINERS(INTERPOSE_FUNCTION)
API_RELEASERS(INTERPOSE_FUNCTION)
API_COMMANDS(INTERPOSE_COMMAND)
API_OTHERS(INTERPOSE)
