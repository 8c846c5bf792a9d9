#include "sequence/constants.h"

#include "support/text.h"
#include "wire/functions.h"

#define NAMED(letter, name)                                                                                  \
    {                                                                                                        \
        letter, #name, name                                                                                  \
    }
static const struct constant {
    char letter;
    const char *name;
    uint64_t number;
} constants[] = {
    /* clang-format off */
    NAMED('b', CL_FALSE), NAMED('b', CL_TRUE),
    NAMED('i', CL_COMPLETE), NAMED('i', CL_RUNNING), NAMED('i', CL_SUBMITTED), NAMED('i', CL_QUEUED),
    NAMED('f', CL_MEM_READ_WRITE), NAMED('f', CL_MEM_WRITE_ONLY), NAMED('f', CL_MEM_READ_ONLY),
    NAMED('f', CL_MEM_USE_HOST_PTR), NAMED('f', CL_MEM_ALLOC_HOST_PTR), NAMED('f', CL_MEM_COPY_HOST_PTR),
    NAMED('f', CL_MEM_HOST_WRITE_ONLY), NAMED('f', CL_MEM_HOST_READ_ONLY), NAMED('f', CL_MEM_HOST_NO_ACCESS),
    NAMED('f', CL_MEM_SVM_FINE_GRAIN_BUFFER),
    NAMED('F', CL_MAP_READ), NAMED('F', CL_MAP_WRITE), NAMED('F', CL_MAP_WRITE_INVALIDATE_REGION),
    NAMED('R', CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED('R', CL_QUEUE_PROFILING_ENABLE),
    NAMED('R', CL_QUEUE_ON_DEVICE), NAMED('R', CL_QUEUE_ON_DEVICE_DEFAULT),
    NAMED('N', CL_PLATFORM_NAME), NAMED('N', CL_PLATFORM_VERSION), NAMED('N', CL_DEVICE_NAME),
    NAMED('N', CL_DEVICE_VERSION), NAMED('N', CL_DEVICE_EXTENSIONS), NAMED('N', CL_CONTEXT_PLATFORM),
    NAMED('N', CL_CONTEXT_DEVICES), NAMED('N', CL_CONTEXT_REFERENCE_COUNT),
    NAMED('N', CL_DEVICE_PARTITION_EQUALLY), NAMED('N', CL_DEVICE_PARTITION_BY_COUNTS),
    NAMED('N', CL_QUEUE_CONTEXT), NAMED('N', CL_QUEUE_DEVICE), NAMED('N', CL_QUEUE_PROPERTIES),
    NAMED('N', CL_R), NAMED('N', CL_RGBA), NAMED('N', CL_BGRA), NAMED('N', CL_UNORM_INT8),
    NAMED('N', CL_UNSIGNED_INT8), NAMED('N', CL_UNSIGNED_INT32), NAMED('N', CL_FLOAT),
    NAMED('N', CL_MEM_OBJECT_BUFFER), NAMED('N', CL_MEM_OBJECT_IMAGE1D),
    NAMED('N', CL_MEM_OBJECT_IMAGE1D_BUFFER), NAMED('N', CL_MEM_OBJECT_IMAGE1D_ARRAY),
    NAMED('N', CL_MEM_OBJECT_IMAGE2D), NAMED('N', CL_MEM_OBJECT_IMAGE2D_ARRAY),
    NAMED('N', CL_MEM_OBJECT_IMAGE3D), NAMED('N', CL_MEM_TYPE), NAMED('N', CL_MEM_SIZE),
    NAMED('N', CL_MEM_CONTEXT), NAMED('N', CL_IMAGE_WIDTH), NAMED('N', CL_PIPE_PACKET_SIZE),
    NAMED('N', CL_BUFFER_CREATE_TYPE_REGION), NAMED('N', CL_ADDRESS_NONE), NAMED('N', CL_ADDRESS_CLAMP),
    NAMED('N', CL_ADDRESS_CLAMP_TO_EDGE), NAMED('N', CL_FILTER_NEAREST), NAMED('N', CL_FILTER_LINEAR),
    NAMED('N', CL_SAMPLER_FILTER_MODE), NAMED('N', CL_PROGRAM_SOURCE), NAMED('N', CL_PROGRAM_BINARY_SIZES),
    NAMED('N', CL_PROGRAM_BINARIES), NAMED('N', CL_PROGRAM_KERNEL_NAMES), NAMED('N', CL_PROGRAM_BUILD_LOG),
    NAMED('N', CL_KERNEL_FUNCTION_NAME), NAMED('N', CL_KERNEL_NUM_ARGS), NAMED('N', CL_KERNEL_ARG_NAME),
    NAMED('N', CL_KERNEL_WORK_GROUP_SIZE), NAMED('N', CL_KERNEL_MAX_NUM_SUB_GROUPS),
    NAMED('N', CL_KERNEL_EXEC_INFO_SVM_PTRS), NAMED('N', CL_EVENT_COMMAND_EXECUTION_STATUS),
    NAMED('N', CL_PROFILING_COMMAND_START), NAMED('N', CL_PROFILING_COMMAND_END),
    /* clang-format on */
};

const char *constant_text(struct arena *arena, char letter, uint64_t number)
{
    bool are_flags = letter_is_one_of(letter, "fFR");
    struct string_list parts = {0};
    for (const struct constant *constant = constants; constant < constants + COUNT_OF(constants);
         constant++) {
        if (constant->letter == letter && !are_flags && constant->number == number)
            return constant->name;
        if (constant->letter == letter && are_flags && number & constant->number) {
            *APPEND(arena, &parts) = constant->name;
            number &= ~constant->number;
        }
    }
    if (letter == 'i')
        return arena_format(arena, "%d", (int32_t)number);
    bool is_code = letter_is_one_of(letter, "fFRXNW") || number > INT64_MAX;
    if (number || parts.count == 0)
        *APPEND(arena, &parts) =
            arena_format(arena, is_code && number > 255 ? "0x%llX" : "%llu", (unsigned long long)number);
    return text_join(arena, parts, " | ");
}

bool constant_named(const char *name, uint64_t *number)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (text_equal(constants[i].name, name)) {
            *number = constants[i].number;
            return true;
        }
    }
    return false;
}
