#include "wire/types.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

const char *const object_type_names[OBJECT_TYPE_COUNT] = {
#define OBJECT(identifier, in_c, in_results, ...) in_results,
#define TYPE(...)
#include "wire/types.inc"
};

const struct type_traits opencl_types[OPENCL_TYPE_COUNT] = {
    [TYPE_NONE] = {.c_type = "void *"},
#define TYPE(identifier, in_c, ...)                                                                          \
    [TYPE_##identifier] = {.c_type = #in_c, .size = sizeof(in_c), .form = __VA_ARGS__},
#define OBJECT(identifier, in_c, in_results, ...)                                                            \
    TYPE(identifier, in_c, FORM_HANDLE, .holds = TYPE_##identifier, .object = OBJECT_##identifier,           \
         __VA_ARGS__)
#include "wire/types.inc"
};

const char *object_release_function(enum object_type type)
{
    static const enum opencl_type of_objects[OBJECT_TYPE_COUNT] = {
#define OBJECT(identifier, ...) TYPE_##identifier,
#define TYPE(...)
#include "wire/types.inc"
    };
    return opencl_types[of_objects[type]].release;
}
