/* A device with every feature. CLLEAK_ACCEPTING_CPU makes it call itself a CPU, and CLLEAK_ACCEPTING_VERSION
 * replaces its version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "objects.h"

static const char *extensions(void)
{
    static char names[1024] = "cl_khr_icd cl_khr_external_memory_dma_buf ";
    for (const struct function *function = functions; function < functions + CALL_COUNT; function++) {
        char name[64];
        snprintf(name, sizeof name, "%s ", is_offered(function) ? function->extension : "");
        if (!strstr(names, name))
            strncat(names, name, sizeof names - strlen(names) - 1);
    }
    return names;
}

struct answer {
    const void *bytes; /* NULL for `number` */
    size_t size;
    cl_ulong number;
};

static struct answer text(const char *words)
{
    return (struct answer){words, .size = strlen(words) + 1};
}

static struct answer narrow(cl_uint number)
{
    return (struct answer){NULL, sizeof number, number};
}

static struct answer wide(cl_ulong number)
{
    return (struct answer){NULL, sizeof number, number};
}

static struct answer answer_to(cl_uint question, const struct object *object)
{
    const char *version = getenv("CLLEAK_ACCEPTING_VERSION");
    switch (question) {
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_DEVICE_NAME:
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_BUILT_IN_KERNELS:
    case CL_PROGRAM_BUILD_LOG:
        return text("Accepting");
    case CL_DRIVER_VERSION:
        return text("1.0");
    case CL_PLATFORM_VERSION:
    case CL_DEVICE_VERSION:
        return text(version ? version : "OpenCL 3.0 ");
    case CL_PLATFORM_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS:
        return text(extensions());
    case CL_DEVICE_IL_VERSION:
        return text("SPIR-V_1.2");
    case CL_PROGRAM_SOURCE:
    case CL_KERNEL_FUNCTION_NAME:
        return text(object->text);
    case CL_DEVICE_TYPE:
        return wide(getenv("CLLEAK_ACCEPTING_CPU") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM:
        return wide((uintptr_t)&platform);
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_DEVICE:
        return wide((uintptr_t)&device);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return wide(CL_DEVICE_PARTITION_BY_COUNTS);
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
        return narrow(CL_TRUE);
    case CL_DEVICE_ADDRESS_BITS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return narrow(64);
    case CL_DEVICE_SVM_CAPABILITIES:
    case CL_DEVICE_QUEUE_PROPERTIES:
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return wide(3);
    case CL_KERNEL_WORK_GROUP_SIZE:
    case CL_PROGRAM_BINARY_SIZES:
        return wide(256);
    case CL_IMAGE_WIDTH:
        return wide(object->pixels[0]);
    case DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES:
    case DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES:
        return narrow(SEMAPHORE_HANDLE_OPAQUE_FD);
    case CL_PIPE_MAX_PACKETS:
        return narrow(256);
    default:
        return wide(0);
    }
}

cl_int query_answer(const struct request *request)
{
    size_t count = (size_t)request->function->parameter_count;
    size_t room = request->words[count - 3];
    void *value = (void *)request->words[count - 2];
    size_t *size = (void *)request->words[count - 1];
    cl_uint question = (cl_uint)request_word(request, TYPE_CONSTANT);
    struct answer answer = answer_to(question, (const void *)request->words[0]);
    if (value && question != CL_PROGRAM_BINARIES)
        memcpy(value, answer.bytes ? answer.bytes : &answer.number, answer.size < room ? answer.size : room);
    if (size)
        *size = answer.size;
    return CL_SUCCESS;
}
