/* What each OpenCL function takes and does, as functions.inc describes it. */
#ifndef CLLEAK_WIRE_FUNCTIONS_H
#define CLLEAK_WIRE_FUNCTIONS_H

#include <stdint.h>

#include "wire/types.h"

enum {
    MOST_ARGUMENTS = 16,
    /* cl_khr_command_buffer 0.9.5 gave every recording function a list of properties. */
    COMMAND_BUFFERS_WITH_PROPERTIES = 9 << 12 | 5
};

enum function_effect {
    EFFECT_NONE,
    EFFECT_CREATE,
    EFFECT_RETAIN,
    EFFECT_RELEASE, /* of its last handle */
    EFFECT_FREE,    /* the same, of a block that no command may still be using */
    EFFECT_BUILD,
    EFFECT_SET_ARGUMENT,
    EFFECT_CONFIGURE, /* any other lasting change to its first handle */
    EFFECT_RECORD,
    EFFECT_FINALIZE,
    EFFECT_SET_STATUS,
    EFFECT_WAIT,
    EFFECT_CARRY,
    EFFECT_ENQUEUE,
    EFFECT_MAP,
    EFFECT_UNMAP,
    EFFECT_ENQUEUE_FREE,
};

/* The values of enum clleak_need, whose header defines a symbol that only the worker and cases may have. */
enum {
    NEEDS_COMPILER = 1 << 0,
    NEEDS_LINKER = 1 << 1,
    NEEDS_SPIRV = 1 << 2,
    NEEDS_IMAGES = 1 << 3,
    NEEDS_SVM = 1 << 4,
    NEEDS_OUT_OF_ORDER = 1 << 5,
    NEEDS_SUB_DEVICES = 1 << 6,
    NEEDS_1_2 = 1 << 7,
    NEEDS_2_0 = 1 << 8,
    NEEDS_2_1 = 1 << 9,
    NEEDS_3_0 = 1 << 10,
    NEEDS_PIPES = 1 << 11,
    NEEDS_NATIVE_KERNELS = 1 << 12,
    NEEDS_BUILT_IN_KERNELS = 1 << 13,
    NEEDS_2_2 = 1 << 14,
    NEEDS_CPU = 1 << 15,
    NEED_COUNT = 16
};

/* By bit. */
extern const struct need_name {
    const char *constant, *words;
} need_names[NEED_COUNT];

struct opencl_parameter {
    const char *name;
    enum opencl_type type;
};

struct function {
    const char *name;
    const struct opencl_parameter *parameters;
    int parameter_count;
    enum opencl_type result; /* TYPE_NONE for nothing of use */
    enum function_effect effect;
    unsigned needs;
    const char *extension;     /* if set, it is looked up by name */
    const char *release;       /* of what it makes, if that is not the type's usual function */
    const char *blocking_form; /* of a free: the one that waits for commands by itself */
    const char *last_version;  /* before it was deprecated, if a case must ask for it */
    const struct function *earlier_version;
    /* What it does to the objects of its first list, each of which must be in the other state. */
    enum {
        SIGNALS_NOTHING,
        SIGNALS,
        TAKES_SIGNAL
    } signalling;
    bool is_launch, runs_compiler;
    bool result_is_ready;  /* a program that needs no build, or a command buffer that is final */
    bool is_only_followed; /* it is recorded without its arguments, and never repeated */
    bool is_helper;
};

/* An index of `functions`. The probe has a wrapper for each below CALL_COUNT. */
/* clang-format off */
enum function_index {
#define CORE(result, name, ...) CALL_##name,
#include "wire/functions.inc"
    FIRST_EXTENSION_CALL,
    LAST_CORE_CALL = FIRST_EXTENSION_CALL - 1,
#define EXTENSION(extension, result, name, ...) CALL_##name,
#include "wire/functions.inc"
    CALL_COUNT,
    LAST_EXTENSION_CALL = CALL_COUNT - 1,
#define EARLIER(extension, result, name, ...) CALL_EARLIER_##name,
#define HELPER(result, name, ...) CALL_##name,
#include "wire/functions.inc"
    FUNCTION_COUNT
};
/* clang-format on */

extern const struct function functions[FUNCTION_COUNT];

/* NULL if there is none. It is the latest version. */
const struct function *function_named(const char *name);

/* Takes the device's version of cl_khr_command_buffer. */
const struct function *function_in_version(const struct function *latest, uint32_t version);

/* Each gives the index of the first such parameter, or -1. One of TYPE_IMAGE is also one of TYPE_MEMORY. */
int function_parameter(const struct function *function, enum opencl_type type);
int function_parameter_of_form(const struct function *function, enum type_form form);
int function_parameter_named(const struct function *function, const char *name);
/* The handle that a release, a free or an unmap gives up. */
int function_released_parameter(const struct function *function);

static inline const struct type_traits *parameter_traits(const struct function *function, int index)
{
    return &opencl_types[function->parameters[index].type];
}

static inline bool function_takes(const struct function *function, enum opencl_type type)
{
    return function_parameter(function, type) >= 0;
}

/* The type of the variable that takes its result; TYPE_NONE if it returns no handle. */
static inline enum opencl_type function_returns(const struct function *function)
{
    return opencl_types[function->result].holds;
}

bool function_is_command(const struct function *function);
/* A release or a free. */
bool function_releases(const struct function *function);
/* Whether it makes a lasting change to its first handle, which a later use of that object relies on. */
bool function_sets_up_object(const struct function *function);
/* That, or any other change to its first handle. */
bool function_changes_object(const struct function *function);
/* Whether it makes, builds or asks about a program. */
bool function_is_about_programs(const struct function *function);

/* "an error" for one that it does not know. */
const char *status_name(int status);

#endif
