#include "probe/opencl/entries.h"

#include "probe/opencl/drivers.h"
#include "probe/opencl/routes.h"
#include "probe/opencl/tracked.h"
#include "probe/sites.h"

_Static_assert((int)FUNCTION_COUNT <= (int)WIRE_MOST_FUNCTIONS, "the channel has room for every function");

struct observer entries_observer;
void (*_Atomic entries_at_start_of_call)(void);
PROBE_THREAD_LOCAL const struct api *entries_destination;
static PROBE_THREAD_LOCAL uintptr_t current_first_argument;

struct call_in_progress entries_enter(enum function_index call, const struct api *below,
                                      uintptr_t first_argument, const void *object)
{
    struct call_in_progress outer = {current_call, api_below, current_first_argument, current_driver};
    api_below = below;
    current_driver = drivers_number_of(object);
    if (entries_observer.before_call)
        entries_observer.before_call(call);
    current_call = functions[call].name;
    current_first_argument = first_argument;
    return outer;
}

void entries_leave(struct call_in_progress outer)
{
    current_call = outer.name;
    current_driver = outer.driver;
    api_below = outer.below;
    current_first_argument = outer.first_argument;
}

static const void *object_in(enum function_index call, uintptr_t first_argument)
{
    return parameter_traits(&functions[call], 0)->form == FORM_HANDLE ? (const void *)first_argument : NULL;
}

/* A call meets the probe again in the loader's layer, or behind a library that forwards it, perhaps as a
 * newer function. It is then about the same object, and on its way to other functions. A callback's own calls
 * go to the functions that the program always calls. */
static bool is_followed_already(enum function_index call, const struct api *below, uintptr_t first_argument)
{
    bool retains_or_releases =
        functions[call].effect == EFFECT_RETAIN || functions[call].effect == EFFECT_RELEASE;
    bool is_same_function = current_call == functions[call].name;
    if (first_argument != current_first_argument || (!is_same_function && retains_or_releases))
        return false;
    if (is_same_function && object_in(call, first_argument))
        routes_note_forwarding(api_below, below, call);
    return true;
}

static uintptr_t follow(enum function_index index, const struct api *below, const struct opencl_call *call)
{
    uintptr_t first = call->function->parameter_count > 0 ? call->arguments[0] : 0;
    struct call_in_progress outer = entries_enter(index, below, first, object_in(index, first));
    uintptr_t result = tracked_call(call, call->function);
    entries_leave(outer);
    return result;
}

#define AS_WORD(pair, number) (uintptr_t)(a##number)
#define FROM_WORD(pair, number) (C_TYPE_OF pair) words[(number)-1]
#define WORDS(...) EACH(AS_WORD, __VA_ARGS__)
#define FROM_WORDS(...) EACH(FROM_WORD, __VA_ARGS__)

/* A followed call is a function of its own, so that any other leaves no frame of the probe on the stack. */
#define CORE(result, name, parameters, ...)                                                                  \
    typedef c_##result type_of_##name(PARAMETERS parameters);                                                \
    static uintptr_t invoke_##name(void *address, const uintptr_t *words)                                    \
    {                                                                                                        \
        return (uintptr_t)((type_of_##name *)address)(FROM_WORDS parameters);                                \
    }                                                                                                        \
    __attribute__((noinline)) static c_##result follow_##name(PARAMETERS parameters)                         \
    {                                                                                                        \
        const struct api *below = entries_destination;                                                       \
        struct opencl_call call = {&functions[CALL_##name], (uintptr_t[]){WORDS parameters},                 \
                                   (void *)below->name, invoke_##name};                                      \
        void (*at_start)(void) = entries_at_start_of_call;                                                   \
        if (at_start)                                                                                        \
            at_start();                                                                                      \
        return (c_##result)follow(CALL_##name, below, &call);                                                \
    }                                                                                                        \
    c_##result enter_##name(PARAMETERS parameters)                                                           \
    {                                                                                                        \
        const struct api *below = entries_destination;                                                       \
        bool skips_probe = inside_probe || routes_is_forwarded(below, CALL_##name) ||                        \
                           (current_call && below->name != api_below->name &&                                \
                            is_followed_already(CALL_##name, below, (uintptr_t)a1));                         \
        return (skips_probe ? (type_of_##name *)(void *)below->name : follow_##name)(ARGUMENTS parameters);  \
    }
#include "wire/functions.inc"
