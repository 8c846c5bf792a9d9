#include "sequence/constants.h"

#include "support/text.h"

#define NAMED(type, name)                                                                                    \
    {                                                                                                        \
#name, name, TYPE_##type                                                                             \
    }
static const struct constant {
    const char *name;
    uint64_t number;
    enum opencl_type type;
} constants[] = {
    /* clang-format off */
    NAMED(BLOCKING, CL_FALSE), NAMED(BLOCKING, CL_TRUE),
    NAMED(EXECUTION_STATUS, CL_COMPLETE), NAMED(EXECUTION_STATUS, CL_RUNNING), NAMED(EXECUTION_STATUS, CL_SUBMITTED),
    NAMED(EXECUTION_STATUS, CL_QUEUED),
    NAMED(MEMORY_FLAGS, CL_MEM_READ_WRITE), NAMED(MEMORY_FLAGS, CL_MEM_WRITE_ONLY), NAMED(MEMORY_FLAGS, CL_MEM_READ_ONLY),
    NAMED(MEMORY_FLAGS, CL_MEM_USE_HOST_PTR), NAMED(MEMORY_FLAGS, CL_MEM_ALLOC_HOST_PTR), NAMED(MEMORY_FLAGS, CL_MEM_COPY_HOST_PTR),
    NAMED(MEMORY_FLAGS, CL_MEM_HOST_WRITE_ONLY), NAMED(MEMORY_FLAGS, CL_MEM_HOST_READ_ONLY), NAMED(MEMORY_FLAGS, CL_MEM_HOST_NO_ACCESS),
    NAMED(MEMORY_FLAGS, CL_MEM_SVM_FINE_GRAIN_BUFFER),
    NAMED(MAP_FLAGS, CL_MAP_READ), NAMED(MAP_FLAGS, CL_MAP_WRITE), NAMED(MAP_FLAGS, CL_MAP_WRITE_INVALIDATE_REGION),
    NAMED(QUEUE_FLAGS, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED(QUEUE_FLAGS, CL_QUEUE_PROFILING_ENABLE),
    NAMED(QUEUE_FLAGS, CL_QUEUE_ON_DEVICE), NAMED(QUEUE_FLAGS, CL_QUEUE_ON_DEVICE_DEFAULT),
    NAMED(CONSTANT, CL_PLATFORM_NAME), NAMED(CONSTANT, CL_PLATFORM_VERSION), NAMED(CONSTANT, CL_DEVICE_NAME),
    NAMED(CONSTANT, CL_DEVICE_VERSION), NAMED(CONSTANT, CL_DEVICE_EXTENSIONS), NAMED(CONSTANT, CL_CONTEXT_PLATFORM),
    NAMED(CONSTANT, CL_CONTEXT_DEVICES), NAMED(CONSTANT, CL_CONTEXT_REFERENCE_COUNT), NAMED(CONSTANT, CL_DEVICE_PARTITION_EQUALLY),
    NAMED(CONSTANT, CL_DEVICE_PARTITION_BY_COUNTS), NAMED(CONSTANT, CL_QUEUE_CONTEXT), NAMED(CONSTANT, CL_QUEUE_DEVICE),
    NAMED(CONSTANT, CL_QUEUE_PROPERTIES), NAMED(CONSTANT, CL_R), NAMED(CONSTANT, CL_RGBA), NAMED(CONSTANT, CL_BGRA),
    NAMED(CONSTANT, CL_UNORM_INT8), NAMED(CONSTANT, CL_UNSIGNED_INT8), NAMED(CONSTANT, CL_UNSIGNED_INT32), NAMED(CONSTANT, CL_FLOAT),
    NAMED(CONSTANT, CL_MEM_OBJECT_BUFFER), NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE1D), NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE1D_BUFFER),
    NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE1D_ARRAY), NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE2D), NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE2D_ARRAY),
    NAMED(CONSTANT, CL_MEM_OBJECT_IMAGE3D), NAMED(CONSTANT, CL_MEM_TYPE), NAMED(CONSTANT, CL_MEM_SIZE), NAMED(CONSTANT, CL_MEM_CONTEXT),
    NAMED(CONSTANT, CL_IMAGE_WIDTH), NAMED(CONSTANT, CL_PIPE_PACKET_SIZE), NAMED(CONSTANT, CL_BUFFER_CREATE_TYPE_REGION),
    NAMED(CONSTANT, CL_ADDRESS_NONE), NAMED(CONSTANT, CL_ADDRESS_CLAMP), NAMED(CONSTANT, CL_ADDRESS_CLAMP_TO_EDGE),
    NAMED(CONSTANT, CL_FILTER_NEAREST), NAMED(CONSTANT, CL_FILTER_LINEAR), NAMED(CONSTANT, CL_SAMPLER_FILTER_MODE),
    NAMED(CONSTANT, CL_PROGRAM_SOURCE), NAMED(CONSTANT, CL_PROGRAM_BINARY_SIZES), NAMED(CONSTANT, CL_PROGRAM_BINARIES),
    NAMED(CONSTANT, CL_PROGRAM_KERNEL_NAMES), NAMED(CONSTANT, CL_PROGRAM_BUILD_LOG), NAMED(CONSTANT, CL_KERNEL_FUNCTION_NAME),
    NAMED(CONSTANT, CL_KERNEL_NUM_ARGS), NAMED(CONSTANT, CL_KERNEL_ARG_NAME), NAMED(CONSTANT, CL_KERNEL_WORK_GROUP_SIZE),
    NAMED(CONSTANT, CL_KERNEL_MAX_NUM_SUB_GROUPS), NAMED(CONSTANT, CL_KERNEL_EXEC_INFO_SVM_PTRS),
    NAMED(CONSTANT, CL_EVENT_COMMAND_EXECUTION_STATUS), NAMED(CONSTANT, CL_PROFILING_COMMAND_START),
    NAMED(CONSTANT, CL_PROFILING_COMMAND_END),
    /* clang-format on */
};

const char *constant_text(struct arena *arena, enum opencl_type type, uint64_t number)
{
    bool are_flags = opencl_types[type].is_bitfield;
    struct string_list parts = {0};
    for (const struct constant *constant = constants; constant < constants + COUNT_OF(constants);
         constant++) {
        if (constant->type == type && !are_flags && constant->number == number)
            return constant->name;
        if (constant->type == type && are_flags && number & constant->number) {
            *APPEND(arena, &parts) = constant->name;
            number &= ~constant->number;
        }
    }
    if (type == TYPE_EXECUTION_STATUS)
        return arena_format(arena, "%d", (int32_t)number);
    bool is_code = opencl_types[type].is_code || number > INT64_MAX;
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
