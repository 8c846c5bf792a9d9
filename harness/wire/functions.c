#include "wire/functions.h"

#include <string.h>

#include "wire/each_parameter.h"

const struct need_name need_names[NEED_COUNT] = {
    {"CLLEAK_COMPILER", "compiler"},
    {"CLLEAK_LINKER", "linker"},
    {"CLLEAK_SPIRV", "SPIR-V"},
    {"CLLEAK_IMAGES", "images"},
    {"CLLEAK_SVM", "SVM"},
    {"CLLEAK_OUT_OF_ORDER", "out-of-order queues"},
    {"CLLEAK_SUB_DEVICES", "sub-devices"},
    {"CLLEAK_OPENCL_1_2", "OpenCL 1.2"},
    {"CLLEAK_OPENCL_2_0", "OpenCL 2.0"},
    {"CLLEAK_OPENCL_2_1", "OpenCL 2.1"},
    {"CLLEAK_OPENCL_3_0", "OpenCL 3.0"},
    {"CLLEAK_PIPES", "pipes"},
    {"CLLEAK_NATIVE_KERNELS", "native kernels"},
    {"CLLEAK_BUILT_IN_KERNELS", "built-in kernels"},
    {"CLLEAK_OPENCL_2_2", "OpenCL 2.2"},
    {"CLLEAK_CPU", "a CPU device"},
};

#define TYPE_AND_NAME(of, parameter)                                                                         \
    {                                                                                                        \
        .name = #parameter, .type = TYPE_##of                                                                \
    }
#define AS_PARAMETER(pair, number) TYPE_AND_NAME pair
#define TYPE_OF(type, name) TYPE_##type
#define PARAMETERS(...) ((const struct opencl_parameter[]){EACH(AS_PARAMETER, __VA_ARGS__)})
#define FIRST_TYPE(first, ...) TYPE_OF first
#define IS_EMPTY(...) (FIRST_TYPE(__VA_ARGS__, ) == TYPE_NONE)
#define ROW(index, type, function, list, ...)                                                                \
    [index] = {.name = #function,                                                                            \
               .parameters = PARAMETERS list,                                                                \
               .parameter_count = sizeof PARAMETERS list / sizeof(struct opencl_parameter) - IS_EMPTY list,  \
               .result = TYPE_##type,                                                                        \
               .effect = __VA_ARGS__},

const struct function functions[FUNCTION_COUNT] = {
#define CORE(type, name, ...) ROW(CALL_##name, type, name, __VA_ARGS__)
#define EXTENSION(of, type, name, ...) ROW(CALL_##name, type, name, __VA_ARGS__, .extension = of)
#define EARLIER(of, type, name, ...) ROW(CALL_EARLIER_##name, type, name, __VA_ARGS__, .extension = of)
#define HELPER(type, name, ...) ROW(CALL_##name, type, name, __VA_ARGS__, .is_helper = true)
#include "wire/functions.inc"
};

const struct function *function_named(const char *name)
{
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

const struct function *function_in_version(const struct function *latest, uint32_t version)
{
    return latest->earlier_version && version < COMMAND_BUFFERS_WITH_PROPERTIES ? latest->earlier_version
                                                                                : latest;
}

int function_parameter(const struct function *function, enum opencl_type type)
{
    for (int i = 0; i < function->parameter_count; i++) {
        const struct type_traits *traits = parameter_traits(function, i);
        if (function->parameters[i].type == type || (traits->form == FORM_HANDLE && traits->holds == type))
            return i;
    }
    return -1;
}

int function_parameter_of_form(const struct function *function, enum type_form form)
{
    for (int i = 0; i < function->parameter_count; i++)
        if (parameter_traits(function, i)->form == form)
            return i;
    return -1;
}

int function_parameter_named(const struct function *function, const char *name)
{
    for (int i = 0; i < function->parameter_count; i++)
        if (strcmp(function->parameters[i].name, name) == 0)
            return i;
    return -1;
}

int function_released_parameter(const struct function *function)
{
    int index = function->parameter_count - 1;
    while (index > 0 && parameter_traits(function, index)->form != FORM_HANDLE)
        index--;
    return index;
}

bool function_is_command(const struct function *function)
{
    enum function_effect effect = function->effect;
    return effect == EFFECT_ENQUEUE || effect == EFFECT_MAP || effect == EFFECT_UNMAP ||
           effect == EFFECT_ENQUEUE_FREE;
}

bool function_releases(const struct function *function)
{
    return function->effect == EFFECT_RELEASE || function->effect == EFFECT_FREE;
}

bool function_sets_up_object(const struct function *function)
{
    enum function_effect effect = function->effect;
    return effect == EFFECT_BUILD || effect == EFFECT_SET_ARGUMENT || effect == EFFECT_CONFIGURE ||
           effect == EFFECT_RECORD || effect == EFFECT_FINALIZE;
}

bool function_changes_object(const struct function *function)
{
    return function_sets_up_object(function) || function_releases(function) ||
           function->effect == EFFECT_RETAIN || function->effect == EFFECT_SET_STATUS;
}

bool function_is_about_programs(const struct function *function)
{
    return function->result == TYPE_PROGRAM ||
           (function_parameter(function, TYPE_PROGRAM) == 0 && function->result != TYPE_KERNEL);
}
