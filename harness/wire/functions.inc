/* clang-format off */
/* The one description of OpenCL. The probe's wrappers, the recorder, the rules for sequences, the matrix of
 * explore and the writer of cases all come from it. The types are those of types.inc, and the parameters have
 * Khronos' names.
 *
 *   CORE(result, name, ((type, parameter)...), effect, traits...)   a function that the loader exports
 *   EXTENSION(extension, result, name, ...)    one that is looked up by name
 *   EARLIER(extension, result, name, ...)      that one, in an earlier version of its extension
 *   HELPER(result, name, ...)                  a step of a sequence that is no OpenCL call
 *
 * wire/functions.h lists the effects and the traits. The lines below a function say how explore calls it.
 * They set arguments by name, in the notation of sequences, and may name the objects and macros of
 * explore/fixtures.h. Any other argument is its type's usual one. The matrix has its rows in the order of
 * this file.
 *
 *   VALID(arguments)                           a valid call, which is also given wrong handles and wait lists
 *   VALID_UNSPECIFIED(arguments)               the same, where no specification lists the errors
 *   REFUSED(name, status, arguments)           changes for which the specification requires that error
 *   REFUSED_ON_CPU(name, status, arguments)    the same, where a GPU could fault if its driver ran the call
 *   RECORDED_BY(function)                      that function gets the valid call and the refusals too
 *   VARIANT(name, arguments)                   changes that give another valid call
 *   RECORDED_VARIANT(name, arguments)          the same, for the function of RECORDED_BY
 *
 * An includer defines the lines that it needs. */
#ifndef CORE
#define CORE(...)
#endif
#ifndef EXTENSION
#define EXTENSION(...)
#endif
#ifndef EARLIER
#define EARLIER(...)
#endif
#ifndef HELPER
#define HELPER(...)
#endif
#ifndef RECIPE
#define RECIPE(...)
#endif

#define VALID(arguments) RECIPE(RECIPE_VALID, NULL, 0, arguments)
#define VALID_UNSPECIFIED(arguments) RECIPE(RECIPE_VALID_UNSPECIFIED, NULL, 0, arguments)
#define REFUSED(name, status, arguments) RECIPE(RECIPE_REFUSED, name, status, arguments)
#define REFUSED_ON_CPU(name, status, arguments) RECIPE(RECIPE_REFUSED_ON_CPU, name, status, arguments)
#define RECORDED_BY(function) RECIPE(RECIPE_RECORDED_BY, #function, 0, "")
#define VARIANT(name, arguments) RECIPE(RECIPE_VARIANT, name, 0, arguments)
#define RECORDED_VARIANT(name, arguments) RECIPE(RECIPE_RECORDED_VARIANT, name, 0, arguments)

#define ERRCODE_RET (ERROR_CODE, errcode_ret)
#define WAIT_LIST_AND_EVENT (COUNT, num_events_in_wait_list), (WAIT_LIST, event_wait_list), (NEW_EVENT, event)
#define SYNC_POINTS (COUNT, num_sync_points_in_wait_list), (WORDS, sync_point_wait_list), (OUTPUT, sync_point), (OPAQUE, mutable_handle)
#define QUESTION_AND_ANSWER (CONSTANT, param_name), (OUTPUT_SIZE, param_value_size), (OUTPUT, param_value), (OUTPUT, param_value_size_ret)
#define DEVICE_LIST (COUNT, num_devices), (DEVICES, device_list)
#define NOTIFY(type) (type, pfn_notify), (OPAQUE, user_data)
#define BAD_VALUE(name, arguments) REFUSED(name, CL_INVALID_VALUE, arguments)
#define BAD_MEMORY_FLAGS BAD_VALUE("flags", "flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY")
#define NO_HOST_POINTER REFUSED("host-pointer", CL_INVALID_HOST_PTR, "flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR")
#define NO_IMAGE_FORMAT REFUSED("no-format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format = NULL")
#define NULL_IN_DEVICE_LIST REFUSED("null-device", CL_INVALID_DEVICE, "device_list = {NULL}")
#define BAD_BUILD_OPTION(name, option) REFUSED(name, CL_INVALID_BUILD_OPTIONS, "options = \"" option "\"")
#define NO_MEMORY_AT(name, parameter) REFUSED_ON_CPU(name, CL_INVALID_VALUE, parameter " = NULL")
#define BUFFER_AS_IMAGE(parameter) REFUSED_ON_CPU("buffer-as-image", CL_INVALID_MEM_OBJECT, parameter " = buffer_2")
/* A range that is too long stays within inner_buffer's parent. An image or a shared block cannot be a part of a larger one. */
#define PAST_BUFFER(name, parameter, arguments) BAD_VALUE(name, parameter " = inner_buffer; " arguments)
#define PAST_OBJECT(arguments) REFUSED_ON_CPU("range", CL_INVALID_VALUE, arguments)

#define INTEL_USM "cl_intel_unified_shared_memory"
#define KHR_COMMAND_BUFFER "cl_khr_command_buffer"

/* ---- Contexts, devices and queues ---- */

CORE(CONTEXT, clCreateContext, ((CONTEXT_PROPERTIES, properties), (COUNT, num_devices), (DEVICES, devices), NOTIFY(ERROR_CALLBACK), ERRCODE_RET),
     EFFECT_CREATE)
    VALID("properties = " OF_THE_PLATFORM "; num_devices = 1; devices = {device}; pfn_notify = callback")
    BAD_VALUE("no-devices", "num_devices = 0")
    REFUSED("property-twice", CL_INVALID_PROPERTY, "properties = {CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0}")
    REFUSED("property", CL_INVALID_PROPERTY, "properties = {CL_CONTEXT_PLATFORM, platform, 1, 1, 0}")
    VARIANT("on-sub-device", "devices = {sub_device}; pfn_notify = NULL")
CORE(CONTEXT, clCreateContextFromType, ((CONTEXT_PROPERTIES, properties), (FLAGS, device_type), NOTIFY(ERROR_CALLBACK), ERRCODE_RET), EFFECT_CREATE)
    VALID("properties = " OF_THE_PLATFORM "; device_type = 1")
    REFUSED("type", CL_INVALID_DEVICE_TYPE, "device_type = 0")
    REFUSED("absent-type", CL_DEVICE_NOT_FOUND, "device_type = 16")
    REFUSED("property", CL_INVALID_PROPERTY, "properties = {CL_CONTEXT_PLATFORM, platform, 1, 1, 0}")
CORE(STATUS, clCreateSubDevices, ((DEVICE, in_device), (PARTITION, properties), (COUNT, num_devices), (NEW_DEVICES, out_devices),
     (OUTPUT, num_devices_ret)), EFFECT_CREATE, .needs = NEEDS_SUB_DEVICES)
    VALID("properties = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}; num_devices = 1; num_devices_ret = NULL")
    BAD_VALUE("scheme", "properties = {1, 0}")
    BAD_VALUE("no-room", "properties = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0}")
    REFUSED("count", CL_INVALID_DEVICE_PARTITION_COUNT, "properties = {CL_DEVICE_PARTITION_BY_COUNTS, 100000, 0, 0}")
CORE(QUEUE, clCreateCommandQueue, ((CONTEXT, context), (DEVICE, device), (QUEUE_FLAGS, properties), ERRCODE_RET), EFFECT_CREATE)
    VALID("")
    BAD_VALUE("properties", "properties = 0x40000000")
    REFUSED("null-device", CL_INVALID_DEVICE, "device = NULL")
    VARIANT("profiling", "properties = CL_QUEUE_PROFILING_ENABLE")
    VARIANT("out-of-order", "properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE")
CORE(QUEUE, clCreateCommandQueueWithProperties, ((CONTEXT, context), (DEVICE, device), (PROPERTIES, properties), ERRCODE_RET), EFFECT_CREATE,
     .needs = NEEDS_2_0)
    VALID("properties = {CL_QUEUE_PROPERTIES, 0, 0}")
    BAD_VALUE("properties", "properties = {1, 1, 0}")
    REFUSED("null-device", CL_INVALID_DEVICE, "device = NULL")
EXTENSION("cl_khr_create_command_queue", QUEUE, clCreateCommandQueueWithPropertiesKHR,
          ((CONTEXT, context), (DEVICE, device), (PROPERTIES, properties), ERRCODE_RET), EFFECT_CREATE)
    VALID("properties = {CL_QUEUE_PROPERTIES, 0, 0}")
    BAD_VALUE("properties", "properties = {1, 1, 0}")

/* ---- Memory, samplers and user events ---- */

CORE(MEMORY, clCreateBuffer, ((CONTEXT, context), (MEMORY_FLAGS, flags), (SIZE, size), (POINTER, host_ptr), ERRCODE_RET), EFFECT_CREATE)
    VALID("") BAD_MEMORY_FLAGS NO_HOST_POINTER
    REFUSED("size", CL_INVALID_BUFFER_SIZE, "size = 0")
    REFUSED("too-large", CL_INVALID_BUFFER_SIZE, "size = 0x4000000000000000")
    REFUSED("unused-host-pointer", CL_INVALID_HOST_PTR, "host_ptr = host")
    VARIANT("using-host", "flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR; host_ptr = host + 4096")
    VARIANT("copying-host", "flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR; host_ptr = host")
    VARIANT("in-host", "flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR")
    VARIANT("over-svm", "flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR; host_ptr = svm")
CORE(MEMORY, clCreateBufferWithProperties, ((CONTEXT, context), (PROPERTIES, properties), (MEMORY_FLAGS, flags), (SIZE, size), (POINTER, host_ptr),
     ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_3_0)
    VALID("properties = {0}") BAD_MEMORY_FLAGS NO_HOST_POINTER
    REFUSED("size", CL_INVALID_BUFFER_SIZE, "size = 0")
    REFUSED("property", CL_INVALID_PROPERTY, "properties = {1, 1, 0}")
EXTENSION("cl_intel_create_buffer_with_properties", MEMORY, clCreateBufferWithPropertiesINTEL,
          ((CONTEXT, context), (PROPERTIES, properties), (MEMORY_FLAGS, flags), (SIZE, size), (POINTER, host_ptr), ERRCODE_RET), EFFECT_CREATE)
    VALID("properties = {0}")
    REFUSED("size", CL_INVALID_BUFFER_SIZE, "size = 0")
CORE(MEMORY, clCreateSubBuffer, ((MEMORY, buffer), (MEMORY_FLAGS, flags), (CONSTANT, buffer_create_type), (BUFFER_REGION, buffer_create_info),
     ERRCODE_RET), EFFECT_CREATE)
    VALID("flags = 0; buffer_create_type = CL_BUFFER_CREATE_TYPE_REGION; buffer_create_info = {0, 512}")
    BAD_VALUE("range", "buffer_create_info = {0, 2048}")
    BAD_VALUE("type", "buffer_create_type = 0")
    REFUSED("size", CL_INVALID_BUFFER_SIZE, "buffer_create_info = {0, 0}")
    REFUSED("misaligned", CL_MISALIGNED_SUB_BUFFER_OFFSET, "buffer_create_info = {1, 512}")
    REFUSED("of-image", CL_INVALID_MEM_OBJECT, "buffer = image")
    REFUSED("of-sub-buffer", CL_INVALID_MEM_OBJECT, "buffer = part")
    BAD_VALUE("no-region", "buffer_create_info = NULL")
    BAD_VALUE("host-access", "buffer = closed_buffer; flags = CL_MEM_HOST_READ_ONLY")
CORE(IMAGE, clCreateImage, ((CONTEXT, context), (MEMORY_FLAGS, flags), (IMAGE_FORMAT, image_format), (IMAGE_SHAPE, image_desc), (POINTER, host_ptr),
     ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_IMAGES | NEEDS_1_2)
    VALID("image_format = " PIXELS "; image_desc = " SQUARE) BAD_MEMORY_FLAGS NO_HOST_POINTER NO_IMAGE_FORMAT
    REFUSED("no-shape", CL_INVALID_IMAGE_DESCRIPTOR, "image_desc = NULL")
    REFUSED("size", CL_INVALID_IMAGE_SIZE, "image_desc = {CL_MEM_OBJECT_IMAGE2D, 16777216, 1}")
    REFUSED("format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format = {CL_RGBA, 1}")
    REFUSED("unused-host-pointer", CL_INVALID_HOST_PTR, "host_ptr = host")
    REFUSED("type", CL_INVALID_IMAGE_DESCRIPTOR, "image_desc = {CL_MEM_OBJECT_BUFFER, 8, 8}")
    BAD_VALUE("over-buffer-flags", "flags = CL_MEM_ALLOC_HOST_PTR; image_desc = " OVER_BUFFER)
    VARIANT("using-host", "flags = CL_MEM_USE_HOST_PTR; host_ptr = host + 4096")
    VARIANT("copying-host", "flags = CL_MEM_COPY_HOST_PTR; host_ptr = host")
    VARIANT("1d", "image_desc = {CL_MEM_OBJECT_IMAGE1D, 8}")
    VARIANT("3d", "image_desc = {CL_MEM_OBJECT_IMAGE3D, 4, 4, 4}")
    VARIANT("array", "image_desc = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 4, 0, 4}")
    VARIANT("over-buffer", "image_desc = " OVER_BUFFER)
CORE(IMAGE, clCreateImageWithProperties, ((CONTEXT, context), (PROPERTIES, properties), (MEMORY_FLAGS, flags), (IMAGE_FORMAT, image_format),
     (IMAGE_SHAPE, image_desc), (POINTER, host_ptr), ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_IMAGES | NEEDS_3_0)
    VALID("properties = {0}; image_format = " PIXELS "; image_desc = " SQUARE) BAD_MEMORY_FLAGS NO_HOST_POINTER NO_IMAGE_FORMAT
    REFUSED("property", CL_INVALID_PROPERTY, "properties = {1, 1, 0}")
    REFUSED("no-shape", CL_INVALID_IMAGE_DESCRIPTOR, "image_desc = NULL")
    REFUSED("size", CL_INVALID_IMAGE_SIZE, "image_desc = {CL_MEM_OBJECT_IMAGE2D, 16777216, 1}")
CORE(IMAGE, clCreateImage2D, ((CONTEXT, context), (MEMORY_FLAGS, flags), (IMAGE_FORMAT, image_format), (PIXEL_COUNT, image_width),
     (PIXEL_COUNT, image_height), (PITCH, image_row_pitch), (POINTER, host_ptr), ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_IMAGES,
     .last_version = "1_1")
    VALID("image_format = " PIXELS "; image_width = 8; image_height = 8") BAD_MEMORY_FLAGS NO_HOST_POINTER NO_IMAGE_FORMAT
    REFUSED("size", CL_INVALID_IMAGE_SIZE, "image_width = 0")
CORE(IMAGE, clCreateImage3D, ((CONTEXT, context), (MEMORY_FLAGS, flags), (IMAGE_FORMAT, image_format), (PIXEL_COUNT, image_width),
     (PIXEL_COUNT, image_height), (PIXEL_COUNT, image_depth), (PITCH, image_row_pitch), (PITCH, image_slice_pitch), (POINTER, host_ptr), ERRCODE_RET),
     EFFECT_CREATE, .needs = NEEDS_IMAGES, .last_version = "1_1")
    VALID("image_format = " PIXELS "; image_width = 4; image_height = 4; image_depth = 4") BAD_MEMORY_FLAGS NO_HOST_POINTER NO_IMAGE_FORMAT
    REFUSED("size", CL_INVALID_IMAGE_SIZE, "image_width = 0")
CORE(PIPE, clCreatePipe, ((CONTEXT, context), (MEMORY_FLAGS, flags), (NUMBER, pipe_packet_size), (NUMBER, pipe_max_packets), (OPAQUE, properties),
     ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_PIPES)
    VALID("flags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS; pipe_packet_size = 4; pipe_max_packets = 16") BAD_MEMORY_FLAGS
    REFUSED("size", CL_INVALID_PIPE_SIZE, "pipe_packet_size = 0")
CORE(SAMPLER, clCreateSampler, ((CONTEXT, context), (NUMBER, normalized_coords), (CONSTANT, addressing_mode), (CONSTANT, filter_mode), ERRCODE_RET),
     EFFECT_CREATE, .needs = NEEDS_IMAGES)
    VALID("addressing_mode = CL_ADDRESS_CLAMP; filter_mode = CL_FILTER_NEAREST")
    BAD_VALUE("mode", "filter_mode = 1")
CORE(SAMPLER, clCreateSamplerWithProperties, ((CONTEXT, context), (PROPERTIES, sampler_properties), ERRCODE_RET), EFFECT_CREATE,
     .needs = NEEDS_IMAGES | NEEDS_2_0)
    VALID("sampler_properties = {CL_SAMPLER_FILTER_MODE, 0x1140, 0}")
    BAD_VALUE("property", "sampler_properties = {1, 1, 0}")
CORE(SVM_BLOCK, clSVMAlloc, ((CONTEXT, context), (MEMORY_FLAGS, flags), (SIZE, size), (NUMBER, alignment)), EFFECT_CREATE, .needs = NEEDS_SVM)
    VALID("")
    BAD_VALUE("size", "size = 0")
    BAD_VALUE("alignment", "alignment = 3") BAD_MEMORY_FLAGS
    REFUSED("too-large", CL_INVALID_BUFFER_SIZE, "size = 0x4000000000000000")
#define USM_ALLOCATION(name, ...) \
    EXTENSION(INTEL_USM, SVM_BLOCK, name, (__VA_ARGS__, (PROPERTIES, properties), (SIZE, size), (NUMBER, alignment), ERRCODE_RET), EFFECT_CREATE, \
              .release = "clMemFreeINTEL") \
        VALID("") \
        REFUSED("size", CL_INVALID_BUFFER_SIZE, "size = 0") \
        BAD_VALUE("alignment", "alignment = 3") \
        REFUSED("property", CL_INVALID_PROPERTY, "properties = {1, 1, 0}") \
        REFUSED("too-large", CL_INVALID_BUFFER_SIZE, "size = 0x4000000000000000")
USM_ALLOCATION(clHostMemAllocINTEL, (CONTEXT, context))
USM_ALLOCATION(clDeviceMemAllocINTEL, (CONTEXT, context), (DEVICE, device))
USM_ALLOCATION(clSharedMemAllocINTEL, (CONTEXT, context), (DEVICE, device))
EXTENSION(INTEL_USM, STATUS, clMemFreeINTEL, ((CONTEXT, context), (SVM_BLOCK, ptr)), EFFECT_FREE, .blocking_form = "clMemBlockingFreeINTEL")
    VALID("ptr = new_usm")
CORE(USER_EVENT, clCreateUserEvent, ((CONTEXT, context), ERRCODE_RET), EFFECT_CREATE)
    VALID("")

/* ---- Command buffers ---- */

EXTENSION(KHR_COMMAND_BUFFER, COMMAND_BUFFER, clCreateCommandBufferKHR, ((COUNT, num_queues), (QUEUES, queues), (PROPERTIES, properties), ERRCODE_RET),
          EFFECT_CREATE)
    VALID("num_queues = 1; queues = {queue}")
    BAD_VALUE("property", "properties = {1, 1, 0}")
    BAD_VALUE("no-queues", "num_queues = 0")
    REFUSED("null-queue", CL_INVALID_COMMAND_QUEUE, "queues = {NULL}")
    VARIANT("with-properties", "properties = {0x1293, 0, 0}") /* CL_COMMAND_BUFFER_FLAGS_KHR */
EXTENSION(KHR_COMMAND_BUFFER, STATUS, clFinalizeCommandBufferKHR, ((COMMAND_BUFFER, command_buffer)), EFFECT_FINALIZE)
    VALID("")
    REFUSED("twice", CL_INVALID_OPERATION, "command_buffer = final_commands")
EXTENSION("cl_khr_command_buffer_multi_device", COMMAND_BUFFER, clRemapCommandBufferKHR, ((COMMAND_BUFFER, command_buffer), (NUMBER, automatic),
          (COUNT, num_queues), (QUEUES, queues), (NUMBER, num_handles), (OPAQUE, handles), (OPAQUE, handles_ret), ERRCODE_RET), EFFECT_CREATE,
          .result_is_ready = true)
    VALID("command_buffer = final_commands; automatic = 1; num_queues = 1; queues = {queue}")
    BAD_VALUE("no-queues", "num_queues = 0")
    BAD_VALUE("no-handles", "num_handles = 1")
    REFUSED("foreign-queue", CL_INVALID_CONTEXT, "queues = {foreign_queue}")
    VARIANT("of-launch", "command_buffer = launch_commands")

/* ---- Programs and kernels ---- */

CORE(PROGRAM, clCreateProgramWithSource, ((CONTEXT, context), (COUNT, count), (TEXTS, strings), (LENGTHS, lengths), ERRCODE_RET), EFFECT_CREATE,
     .needs = NEEDS_COMPILER)
    VALID("count = 1; strings = " SOURCE)
    BAD_VALUE("no-text", "strings = NULL")
CORE(PROGRAM, clCreateProgramWithBinary, ((CONTEXT, context), DEVICE_LIST, (LENGTHS, lengths), (BINARIES, binaries), (OUTPUT, binary_status),
     ERRCODE_RET), EFFECT_CREATE)
    VALID(FOR_THE_DEVICE "; lengths = &binary; binaries = &binary; binary_status = NULL")
    BAD_VALUE("no-length", "lengths = {0}")
    REFUSED("cut-short", CL_INVALID_BINARY, "lengths = {4}")
    REFUSED("cut-after-header", CL_INVALID_BINARY, "lengths = {256}") NULL_IN_DEVICE_LIST
CORE(PROGRAM, clCreateProgramWithBuiltInKernels, ((CONTEXT, context), DEVICE_LIST, (TEXT, kernel_names), ERRCODE_RET), EFFECT_CREATE,
     .needs = NEEDS_BUILT_IN_KERNELS, .result_is_ready = true)
    VALID(FOR_THE_DEVICE "; kernel_names = " BUILT_IN_KERNEL)
    BAD_VALUE("name", "kernel_names = \"no_such_kernel\"") NULL_IN_DEVICE_LIST
CORE(PROGRAM, clCreateProgramWithIL, ((CONTEXT, context), (WORDS, il), (VALUE_SIZE, length), ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_SPIRV)
    VALID("il = " MODULE "; length = 120")
    BAD_VALUE("empty", "length = 0")
    BAD_VALUE("malformed", "il = {1, 2, 3, 4, 5, 6}; length = 24")
EXTENSION("cl_khr_il_program", PROGRAM, clCreateProgramWithILKHR, ((CONTEXT, context), (WORDS, il), (VALUE_SIZE, length), ERRCODE_RET), EFFECT_CREATE)
    VALID("il = " MODULE "; length = 120")
    BAD_VALUE("empty", "length = 0")
CORE(STATUS, clBuildProgram, ((PROGRAM, program), DEVICE_LIST, (TEXT, options), NOTIFY(PROGRAM_CALLBACK)), EFFECT_BUILD, .runs_compiler = true)
    VALID("program = unbuilt; " FOR_THE_DEVICE "; options = \"\"")
    BAD_VALUE("no-devices", "device_list = NULL") NULL_IN_DEVICE_LIST
    BAD_BUILD_OPTION("options", "-no-such-option")
    BAD_BUILD_OPTION("cl-option", "-cl-no-such-option")
    BAD_BUILD_OPTION("open-quote", "-I \\\"folder")
    /* cl_khr_spir has these two for binaries. */
    BAD_BUILD_OPTION("language", "-x none")
    BAD_BUILD_OPTION("source-as-spir", "-x spir")
    BAD_BUILD_OPTION("spir-version", "-spir-std=1.2")
    REFUSED("options-when-built", CL_INVALID_BUILD_OPTIONS, "program = exported_program; options = \"-no-such-option\"")
    REFUSED("syntax", CL_BUILD_PROGRAM_FAILURE, "program = broken")
    VARIANT("from-binary", "program = from_binary")
    VARIANT("again", "program = program_to_rebuild")
    VARIANT("with-other-options", "program = new_program; options = \"-D OTHER\"")
    VARIANT("with-attributes", "program = with_attributes; options = \"-cl-kernel-arg-info\"")
    VARIANT("specialized", "program = specialized_module")
    VARIANT("from-fresh-binary", "program = from_new_binary")
    VARIANT("after-export", "program = exported_program")
    VARIANT("after-failure", "program = failed_program; options = \"-D MENDED\"")
    VARIANT("module-again", "program = built_module")
CORE(STATUS, clCompileProgram, ((PROGRAM, program), DEVICE_LIST, (TEXT, options), (COUNT, num_input_headers), (PROGRAMS, input_headers),
     (TEXTS, header_include_names), NOTIFY(PROGRAM_CALLBACK)), EFFECT_BUILD, .needs = NEEDS_LINKER, .runs_compiler = true)
    VALID("program = unbuilt; " FOR_THE_DEVICE "; options = \"\"")
    BAD_VALUE("no-devices", "device_list = NULL") NULL_IN_DEVICE_LIST
    BAD_VALUE("no-headers", "num_input_headers = 1")
    REFUSED("options", CL_INVALID_COMPILER_OPTIONS, "options = \"-no-such-option\"")
    REFUSED("library", CL_INVALID_COMPILER_OPTIONS, "options = \"-create-library\"")
    REFUSED("link-options", CL_INVALID_COMPILER_OPTIONS, "options = \"-enable-link-options\"")
    REFUSED("syntax", CL_COMPILE_PROGRAM_FAILURE, "program = broken")
    REFUSED("of-binary", CL_INVALID_OPERATION, "program = from_binary")
    VARIANT("with-header", "program = with_include; num_input_headers = 1; input_headers = {header}; header_include_names = \"set.h\"")
CORE(PROGRAM, clLinkProgram, ((CONTEXT, context), DEVICE_LIST, (TEXT, options), (COUNT, num_input_programs), (PROGRAMS, input_programs),
     NOTIFY(PROGRAM_CALLBACK), ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_LINKER, .runs_compiler = true, .result_is_ready = true)
    VALID(FOR_THE_DEVICE "; options = \"\"; num_input_programs = 1; input_programs = {compiled}")
    BAD_VALUE("no-inputs", "num_input_programs = 0; input_programs = NULL")
    REFUSED("null-input", CL_INVALID_PROGRAM, "input_programs = {NULL}")
    REFUSED("options", CL_INVALID_LINKER_OPTIONS, "options = \"-no-such-option\"")
    REFUSED("options-without-library", CL_INVALID_LINKER_OPTIONS, "options = \"-enable-link-options\"")
    REFUSED("options-of-program", CL_INVALID_LINKER_OPTIONS, "options = \"-create-library -cl-finite-math-only\"")
    REFUSED("undefined", CL_LINK_PROGRAM_FAILURE, "input_programs = {incomplete}")
    VARIANT("library", "options = \"-create-library\"")
    VARIANT("of-new-source", "input_programs = {newly_compiled}")
CORE(KERNEL, clCreateKernel, ((PROGRAM, program), (TEXT, kernel_name), ERRCODE_RET), EFFECT_CREATE)
    VALID("kernel_name = \"set\"")
    REFUSED("name", CL_INVALID_KERNEL_NAME, "kernel_name = \"absent\"")
    BAD_VALUE("no-name", "kernel_name = NULL")
    REFUSED("unbuilt", CL_INVALID_PROGRAM_EXECUTABLE, "program = unbuilt")
    VARIANT("of-new-program", "program = new_program")
CORE(STATUS, clCreateKernelsInProgram, ((PROGRAM, program), (COUNT, num_kernels), (NEW_KERNELS, kernels), (OUTPUT, num_kernels_ret)), EFFECT_CREATE)
    VALID("num_kernels = 1; num_kernels_ret = NULL")
    BAD_VALUE("no-room", "num_kernels = 0")
    REFUSED("unbuilt", CL_INVALID_PROGRAM_EXECUTABLE, "program = unbuilt")
CORE(KERNEL, clCloneKernel, ((KERNEL, source_kernel), ERRCODE_RET), EFFECT_CREATE, .needs = NEEDS_2_1)
    VALID("")
    VARIANT("with-local-memory", "source_kernel = local_kernel")

/* ---- Commands ---- */

#define CORE_COMMAND(name, parameters, ...) CORE(STATUS, name, ((QUEUE, command_queue), SPREAD parameters, WAIT_LIST_AND_EVENT), __VA_ARGS__)
#define EXTENSION_COMMAND(extension, name, parameters, ...) \
    EXTENSION(extension, STATUS, name, ((QUEUE, command_queue), SPREAD parameters, WAIT_LIST_AND_EVENT), __VA_ARGS__)
#define SPREAD(...) __VA_ARGS__

/* Those that a command shares with the function that records it. */
#define BUFFER_COPY (MEMORY, src_buffer), (MEMORY, dst_buffer), (OFFSET, src_offset), (OFFSET, dst_offset), (SIZE, size)
#define RECTANGLE_COPY (ORIGIN, src_origin), (ORIGIN, dst_origin), (REGION, region), (PITCH, src_row_pitch), (PITCH, src_slice_pitch), \
    (PITCH, dst_row_pitch), (PITCH, dst_slice_pitch)
#define RECTANGLE_ON_HOST (ORIGIN, buffer_origin), (ORIGIN, host_origin), (REGION, region), (PITCH, buffer_row_pitch), (PITCH, buffer_slice_pitch), \
    (PITCH, host_row_pitch), (PITCH, host_slice_pitch), (POINTER, ptr)
#define BUFFER_FILL (MEMORY, buffer), (VALUE, pattern), (VALUE_SIZE, pattern_size), (OFFSET, offset), (SIZE, size)
#define IMAGE_FILL (IMAGE, image), (VALUE, fill_color), (ORIGIN, origin), (REGION, region)
#define IMAGE_COPY (IMAGE, src_image), (IMAGE, dst_image), (ORIGIN, src_origin), (ORIGIN, dst_origin), (REGION, region)
#define IMAGE_TO_BUFFER (IMAGE, src_image), (MEMORY, dst_buffer), (ORIGIN, src_origin), (REGION, region), (OFFSET, dst_offset)
#define BUFFER_TO_IMAGE (MEMORY, src_buffer), (IMAGE, dst_image), (OFFSET, src_offset), (ORIGIN, dst_origin), (REGION, region)
#define KERNEL_RANGE (KERNEL, kernel), (DIMENSIONS, work_dim), (WORK_SIZES, global_work_offset), (WORK_SIZES, global_work_size), \
    (WORK_SIZES, local_work_size)
#define BLOCK_COPY (POINTER, dst_ptr), (POINTER, src_ptr), (SIZE, size)
#define BLOCK_FILL(pointer) (POINTER, pointer), (VALUE, pattern), (VALUE_SIZE, pattern_size), (SIZE, size)

CORE_COMMAND(clEnqueueCopyBuffer, (BUFFER_COPY), EFFECT_ENQUEUE)
    VALID("dst_buffer = buffer_2; size = 512")
    PAST_BUFFER("range", "dst_buffer", "dst_offset = 516")
    REFUSED("overlap", CL_MEM_COPY_OVERLAP, "dst_buffer = buffer; dst_offset = 4")
    RECORDED_BY(clCommandCopyBufferKHR)
    VARIANT("from-sub-buffer", "src_buffer = part")
#define BUFFER_TRANSFER(name, blocking) \
    CORE_COMMAND(name, ((MEMORY, buffer), (BLOCKING, blocking), (OFFSET, offset), (SIZE, size), (POINTER, ptr)), EFFECT_ENQUEUE) \
        VALID("ptr = host") \
        PAST_BUFFER("range", "buffer", "offset = 4") \
        NO_MEMORY_AT("null-pointer", "ptr") \
        REFUSED("no-host-access", CL_INVALID_OPERATION, "buffer = closed_buffer")
BUFFER_TRANSFER(clEnqueueReadBuffer, blocking_read)
BUFFER_TRANSFER(clEnqueueWriteBuffer, blocking_write)
    VARIANT("to-sub-buffer", "buffer = part; size = 512")
    VARIANT("to-parent", "buffer = divided_buffer")
#define RECTANGLE_TRANSFER(name, blocking) \
    CORE_COMMAND(name, ((MEMORY, buffer), (BLOCKING, blocking), RECTANGLE_ON_HOST), EFFECT_ENQUEUE) \
        VALID(ROWS_ON_HOST) \
        PAST_BUFFER("range", "buffer", "buffer_origin = {0, 30, 0}") \
        BAD_VALUE("empty", "region = {0, 4, 1}") \
        BAD_VALUE("pitch", "buffer_row_pitch = 8") \
        NO_MEMORY_AT("null-pointer", "ptr") \
        REFUSED("no-host-access", CL_INVALID_OPERATION, "buffer = closed_buffer")
RECTANGLE_TRANSFER(clEnqueueReadBufferRect, blocking_read)
RECTANGLE_TRANSFER(clEnqueueWriteBufferRect, blocking_write)
CORE_COMMAND(clEnqueueCopyBufferRect, ((MEMORY, src_buffer), (MEMORY, dst_buffer), RECTANGLE_COPY), EFFECT_ENQUEUE)
    VALID("dst_buffer = buffer_2; " ROWS_TO_COPY)
    PAST_BUFFER("range", "dst_buffer", "dst_origin = {0, 30, 0}")
    BAD_VALUE("empty", "region = {0, 4, 1}")
    BAD_VALUE("pitch", "src_row_pitch = 8")
    REFUSED("overlap", CL_MEM_COPY_OVERLAP, "dst_buffer = buffer; dst_origin = {4, 0, 0}")
    RECORDED_BY(clCommandCopyBufferRectKHR)
#define BAD_PATTERNS \
    NO_MEMORY_AT("null-pattern", "pattern") BAD_VALUE("pattern-size", "pattern_size = 3; size = 510") BAD_VALUE("uneven-size", "size = 510")
CORE_COMMAND(clEnqueueFillBuffer, (BUFFER_FILL), EFFECT_ENQUEUE, .needs = NEEDS_1_2)
    VALID("pattern_size = 4")
    PAST_BUFFER("range", "buffer", "offset = 4") BAD_PATTERNS
    RECORDED_BY(clCommandFillBufferKHR)
#define IMAGE_TRANSFER(name, blocking, row, slice) \
    CORE_COMMAND(name, ((IMAGE, image), (BLOCKING, blocking), (ORIGIN, origin), (REGION, region), (PITCH, row), (PITCH, slice), (POINTER, ptr)), \
                 EFFECT_ENQUEUE, .needs = NEEDS_IMAGES) \
        VALID(ALL_PIXELS "; ptr = host") \
        PAST_OBJECT("origin = {0, 1, 0}") \
        NO_MEMORY_AT("null-pointer", "ptr") BUFFER_AS_IMAGE("image") \
        REFUSED("no-host-access", CL_INVALID_OPERATION, "image = closed_image")
IMAGE_TRANSFER(clEnqueueReadImage, blocking_read, row_pitch, slice_pitch)
IMAGE_TRANSFER(clEnqueueWriteImage, blocking_write, input_row_pitch, input_slice_pitch)
    VARIANT("over-buffer", "image = buffer_image; region = {8, 1, 1}")
CORE_COMMAND(clEnqueueFillImage, (IMAGE_FILL), EFFECT_ENQUEUE, .needs = NEEDS_IMAGES | NEEDS_1_2)
    VALID(ALL_PIXELS)
    PAST_OBJECT("origin = {0, 1, 0}")
    NO_MEMORY_AT("null-colour", "fill_color") BUFFER_AS_IMAGE("image")
    RECORDED_BY(clCommandFillImageKHR)
CORE_COMMAND(clEnqueueCopyImage, (IMAGE_COPY), EFFECT_ENQUEUE, .needs = NEEDS_IMAGES)
    VALID("dst_image = image_2; region = {4, 4, 1}")
    PAST_OBJECT("dst_origin = {0, 5, 0}")
    REFUSED("overlap", CL_MEM_COPY_OVERLAP, "dst_image = image; dst_origin = {1, 1, 0}")
    REFUSED("formats", CL_IMAGE_FORMAT_MISMATCH, "dst_image = unorm_image") BUFFER_AS_IMAGE("dst_image")
    RECORDED_BY(clCommandCopyImageKHR)
CORE_COMMAND(clEnqueueCopyImageToBuffer, (IMAGE_TO_BUFFER), EFFECT_ENQUEUE, .needs = NEEDS_IMAGES)
    VALID(ALL_PIXELS)
    PAST_OBJECT("src_origin = {0, 1, 0}")
    PAST_BUFFER("buffer-range", "dst_buffer", "dst_offset = 772") BUFFER_AS_IMAGE("src_image")
    RECORDED_BY(clCommandCopyImageToBufferKHR)
CORE_COMMAND(clEnqueueCopyBufferToImage, (BUFFER_TO_IMAGE), EFFECT_ENQUEUE, .needs = NEEDS_IMAGES)
    VALID(ALL_PIXELS)
    PAST_OBJECT("dst_origin = {0, 1, 0}")
    PAST_BUFFER("buffer-range", "src_buffer", "src_offset = 772") BUFFER_AS_IMAGE("dst_image")
    RECORDED_BY(clCommandCopyBufferToImageKHR)
CORE(MAP, clEnqueueMapBuffer, ((QUEUE, command_queue), (MEMORY, buffer), (BLOCKING, blocking_map), (MAP_FLAGS, map_flags), (OFFSET, offset),
     (SIZE, size), WAIT_LIST_AND_EVENT, ERRCODE_RET), EFFECT_MAP)
    VALID("")
    PAST_BUFFER("range", "buffer", "offset = 4")
    BAD_VALUE("empty", "size = 0")
    BAD_VALUE("flags", "map_flags = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION")
    REFUSED("no-host-access", CL_INVALID_OPERATION, "buffer = closed_buffer")
    VARIANT("of-sub-buffer", "buffer = part; map_flags = CL_MAP_WRITE; size = 512")
    VARIANT("using-host", "buffer = host_buffer; map_flags = CL_MAP_WRITE_INVALIDATE_REGION")
CORE(MAP, clEnqueueMapImage, ((QUEUE, command_queue), (IMAGE, image), (BLOCKING, blocking_map), (MAP_FLAGS, map_flags), (ORIGIN, origin),
     (REGION, region), (OUTPUT, image_row_pitch), (OUTPUT, image_slice_pitch), WAIT_LIST_AND_EVENT, ERRCODE_RET), EFFECT_MAP, .needs = NEEDS_IMAGES)
    VALID(ALL_PIXELS "; image_slice_pitch = NULL")
    PAST_OBJECT("origin = {0, 1, 0}")
    BAD_VALUE("no-pitch", "image_row_pitch = NULL") BUFFER_AS_IMAGE("image")
    REFUSED("no-host-access", CL_INVALID_OPERATION, "image = closed_image")
CORE_COMMAND(clEnqueueUnmapMemObject, ((MEMORY, memobj), (MAP, mapped_ptr)), EFFECT_UNMAP)
    VALID("")
    REFUSED_ON_CPU("other-buffer", CL_INVALID_VALUE, "memobj = buffer_2")
CORE_COMMAND(clEnqueueMigrateMemObjects, ((COUNT, num_mem_objects), (MEMORY_LIST, mem_objects), (FLAGS, flags)), EFFECT_ENQUEUE, .needs = NEEDS_1_2)
    VALID("num_mem_objects = 1; mem_objects = {buffer}")
    BAD_VALUE("empty", "num_mem_objects = 0")
    BAD_VALUE("flags", "flags = 0x40000000")
    REFUSED_ON_CPU("null-memory", CL_INVALID_MEM_OBJECT, "num_mem_objects = 2; mem_objects = {buffer, NULL}")
    REFUSED_ON_CPU("foreign-memory", CL_INVALID_CONTEXT, "num_mem_objects = 2; mem_objects = {buffer, foreign_buffer}")
    VARIANT("to-host", "flags = 1")
CORE_COMMAND(clEnqueueNDRangeKernel, (KERNEL_RANGE), EFFECT_ENQUEUE, .is_launch = true)
    VALID("work_dim = 1; global_work_size = {16}")
    REFUSED("dimensions", CL_INVALID_WORK_DIMENSION, "work_dim = 0")
    REFUSED("group-size", CL_INVALID_WORK_GROUP_SIZE, "local_work_size = {5}")
    /* A group that no compute unit can hold may stall a GPU, whatever the kernel does. */
    REFUSED_ON_CPU("item-size", CL_INVALID_WORK_ITEM_SIZE, "global_work_size = {16777216}; local_work_size = {16777216}")
    REFUSED("offset", CL_INVALID_GLOBAL_OFFSET, "global_work_offset = {0xFFFFFFFFFFFFFFFF}")
    REFUSED("unset-arguments", CL_INVALID_KERNEL_ARGS, "kernel = bare_empty_kernel")
    RECORDED_BY(clCommandNDRangeKernelKHR)
    VARIANT("on-svm", "kernel = svm_kernel")
    VARIANT("on-usm", "kernel = usm_kernel")
    VARIANT("on-sub-buffer", "kernel = part_kernel")
#define ON_IMAGES "kernel = image_kernel; work_dim = 2; global_work_size = {8, 8}"
    VARIANT("on-images", ON_IMAGES) RECORDED_VARIANT("on-images", ON_IMAGES)
    VARIANT("with-local-memory", "kernel = local_kernel; local_work_size = {1}")
    VARIANT("empty", "global_work_size = {0}")
    VARIANT("with-global-variable", "kernel = counting_kernel")
    VARIANT("of-new-source", "kernel = new_source_kernel")
CORE_COMMAND(clEnqueueTask, ((KERNEL, kernel)), EFFECT_ENQUEUE, .is_launch = true)
    VALID("")
    REFUSED("unset-arguments", CL_INVALID_KERNEL_ARGS, "kernel = bare_empty_kernel")
CORE_COMMAND(clEnqueueNativeKernel, ((NATIVE_KERNEL, user_func), (VALUE, args), (VALUE_SIZE, cb_args), (COUNT, num_mem_objects),
             (MEMORY_LIST, mem_list), (OPAQUE, args_mem_loc)), EFFECT_ENQUEUE, .needs = NEEDS_NATIVE_KERNELS, .is_launch = true)
    VALID("user_func = callback; cb_args = 16")
    BAD_VALUE("no-function", "user_func = NULL")
    BAD_VALUE("no-arguments", "args = NULL")
    BAD_VALUE("no-memory-list", "num_mem_objects = 1")
CORE(STATUS, clEnqueueMarkerWithWaitList, ((QUEUE, command_queue), WAIT_LIST_AND_EVENT), EFFECT_ENQUEUE, .needs = NEEDS_1_2)
    VALID("")
CORE(STATUS, clEnqueueBarrierWithWaitList, ((QUEUE, command_queue), WAIT_LIST_AND_EVENT), EFFECT_ENQUEUE, .needs = NEEDS_1_2)
    VALID("")
    RECORDED_BY(clCommandBarrierWithWaitListKHR)
CORE(STATUS, clEnqueueMarker, ((QUEUE, command_queue), (NEW_EVENT, event)), EFFECT_ENQUEUE, .last_version = "1_1")
    VALID("event = &made")
    BAD_VALUE("no-event", "event = NULL")
CORE(STATUS, clEnqueueBarrier, ((QUEUE, command_queue)), EFFECT_ENQUEUE, .last_version = "1_1")
    VALID("")
CORE(STATUS, clEnqueueWaitForEvents, ((QUEUE, command_queue), (COUNT, num_events), (WAIT_LIST, event_list)), EFFECT_ENQUEUE, .last_version = "1_1")
    VALID("num_events = 1; event_list = {set_event}")
    BAD_VALUE("empty", "num_events = 0; event_list = NULL")
    REFUSED("foreign-event", CL_INVALID_CONTEXT, "event_list = {foreign_event}")

/* ---- Commands on shared memory ---- */

#define BLOCKS_AND_CALLBACK (COUNT, num_svm_pointers), (BLOCKS_TO_FREE, svm_pointers), (FREE_CALLBACK, pfn_free_func), (OPAQUE, user_data)
#define BLOCK_MAP (BLOCKING, blocking_map), (MAP_FLAGS, flags), (SVM_BLOCK, svm_ptr), (SIZE, size)
CORE_COMMAND(clEnqueueSVMFree, (BLOCKS_AND_CALLBACK), EFFECT_ENQUEUE_FREE, .needs = NEEDS_SVM)
    VALID("num_svm_pointers = 1; svm_pointers = {new_svm}")
    NO_MEMORY_AT("no-list", "svm_pointers")
    VARIANT("by-callback", "pfn_free_func = callback")
CORE_COMMAND(clEnqueueSVMMemcpy, ((BLOCKING, blocking_copy), BLOCK_COPY), EFFECT_ENQUEUE, .needs = NEEDS_SVM)
    VALID("dst_ptr = svm; src_ptr = svm_2; size = 512")
    NO_MEMORY_AT("null-pointer", "dst_ptr")
    REFUSED("overlap", CL_MEM_COPY_OVERLAP, "src_ptr = svm + 4")
    RECORDED_BY(clCommandSVMMemcpyKHR)
    VARIANT("to-host", "dst_ptr = host; src_ptr = svm")
    VARIANT("within-host", "dst_ptr = host; src_ptr = host + 4096")
CORE_COMMAND(clEnqueueSVMMemFill, (BLOCK_FILL(svm_ptr)), EFFECT_ENQUEUE, .needs = NEEDS_SVM)
    VALID("svm_ptr = svm; pattern_size = 4")
    NO_MEMORY_AT("null-pointer", "svm_ptr") BAD_PATTERNS
    RECORDED_BY(clCommandSVMMemFillKHR)
CORE_COMMAND(clEnqueueSVMMap, (BLOCK_MAP), EFFECT_MAP, .needs = NEEDS_SVM, .release = "clEnqueueSVMUnmap")
    VALID("flags = CL_MAP_WRITE")
    NO_MEMORY_AT("null-pointer", "svm_ptr")
    BAD_VALUE("empty", "size = 0")
CORE_COMMAND(clEnqueueSVMUnmap, ((SVM_BLOCK, svm_ptr)), EFFECT_UNMAP, .needs = NEEDS_SVM)
    VALID("svm_ptr = mapped_svm")
    NO_MEMORY_AT("null-pointer", "svm_ptr")
CORE_COMMAND(clEnqueueSVMMigrateMem, ((COUNT, num_svm_pointers), (BLOCKS, svm_pointers), (LENGTHS, sizes), (FLAGS, flags)), EFFECT_ENQUEUE,
             .needs = NEEDS_SVM | NEEDS_2_1)
    VALID("num_svm_pointers = 1; svm_pointers = {svm}")
    BAD_VALUE("empty", "num_svm_pointers = 0")
    PAST_OBJECT("sizes = {2048}")
EXTENSION_COMMAND(INTEL_USM, clEnqueueMemcpyINTEL, ((BLOCKING, blocking), BLOCK_COPY), EFFECT_ENQUEUE)
    VALID("dst_ptr = usm; src_ptr = usm_2; size = 512")
    NO_MEMORY_AT("null-pointer", "dst_ptr")
    REFUSED("overlap", CL_MEM_COPY_OVERLAP, "src_ptr = usm + 4")
    VARIANT("to-host", "dst_ptr = host")
EXTENSION_COMMAND(INTEL_USM, clEnqueueMemFillINTEL, (BLOCK_FILL(dst_ptr)), EFFECT_ENQUEUE)
    VALID("dst_ptr = usm; pattern_size = 4")
    NO_MEMORY_AT("null-pointer", "dst_ptr") BAD_PATTERNS
EXTENSION_COMMAND(INTEL_USM, clEnqueueMemsetINTEL, ((POINTER, dst_ptr), (NUMBER, value), (SIZE, size)), EFFECT_ENQUEUE)
    VALID_UNSPECIFIED("dst_ptr = usm")
EXTENSION_COMMAND(INTEL_USM, clEnqueueMigrateMemINTEL, ((POINTER, ptr), (SIZE, size), (FLAGS, flags)), EFFECT_ENQUEUE)
    VALID("ptr = usm; flags = 1")
    BAD_VALUE("flags", "flags = 0x40000000")
    VARIANT("to-device", "flags = 0")
EXTENSION_COMMAND(INTEL_USM, clEnqueueMemAdviseINTEL, ((POINTER, ptr), (SIZE, size), (NUMBER, advice)), EFFECT_ENQUEUE)
    VALID("ptr = usm")

/* ---- Commands in command buffers ---- */

EXTENSION(KHR_COMMAND_BUFFER, STATUS, clEnqueueCommandBufferKHR, ((COUNT, num_queues), (QUEUES, queues), (COMMAND_BUFFER, command_buffer),
          WAIT_LIST_AND_EVENT), EFFECT_ENQUEUE, .is_launch = true)
    VALID("command_buffer = final_commands")
    REFUSED("not-finalized", CL_INVALID_OPERATION, "command_buffer = commands")
    BAD_VALUE("no-queues", "num_queues = 1")
    REFUSED_ON_CPU("foreign-queue", CL_INVALID_CONTEXT, "num_queues = 1; queues = {foreign_queue}")
    VARIANT("of-launch", "command_buffer = launch_commands")
    VARIANT("of-new-launch", "command_buffer = new_launch_commands")

/* Version 0.9.5 of the extension gave each of these a list of properties, which a launch always had. */
#define INTO_COMMAND_BUFFER (COMMAND_BUFFER, command_buffer), (QUEUE, command_queue)
#define KHR_RECORDING(name, what_it_needs, ...) \
    EXTENSION(KHR_COMMAND_BUFFER, STATUS, name, (INTO_COMMAND_BUFFER, (PROPERTIES, properties), __VA_ARGS__), EFFECT_RECORD, .needs = what_it_needs, \
              .earlier_version = &functions[CALL_EARLIER_##name]) \
    EARLIER(KHR_COMMAND_BUFFER, STATUS, name, (INTO_COMMAND_BUFFER, __VA_ARGS__), EFFECT_RECORD, .needs = what_it_needs)
EXTENSION(KHR_COMMAND_BUFFER, STATUS, clCommandNDRangeKernelKHR, (INTO_COMMAND_BUFFER, (PROPERTIES, properties), KERNEL_RANGE, SYNC_POINTS),
          EFFECT_RECORD)
KHR_RECORDING(clCommandBarrierWithWaitListKHR, 0, SYNC_POINTS)
KHR_RECORDING(clCommandCopyBufferKHR, 0, BUFFER_COPY, SYNC_POINTS)
KHR_RECORDING(clCommandCopyBufferRectKHR, 0, (MEMORY, src_buffer), (MEMORY, dst_buffer), RECTANGLE_COPY, SYNC_POINTS)
KHR_RECORDING(clCommandCopyBufferToImageKHR, NEEDS_IMAGES, BUFFER_TO_IMAGE, SYNC_POINTS)
KHR_RECORDING(clCommandCopyImageKHR, NEEDS_IMAGES, IMAGE_COPY, SYNC_POINTS)
KHR_RECORDING(clCommandCopyImageToBufferKHR, NEEDS_IMAGES, IMAGE_TO_BUFFER, SYNC_POINTS)
KHR_RECORDING(clCommandFillBufferKHR, 0, BUFFER_FILL, SYNC_POINTS)
KHR_RECORDING(clCommandFillImageKHR, NEEDS_IMAGES, IMAGE_FILL, SYNC_POINTS)
KHR_RECORDING(clCommandSVMMemcpyKHR, NEEDS_SVM, BLOCK_COPY, SYNC_POINTS)
KHR_RECORDING(clCommandSVMMemFillKHR, NEEDS_SVM, BLOCK_FILL(svm_ptr), SYNC_POINTS)

/* ---- PoCL's own commands ---- */

#define RECTANGLE_OF_BLOCKS (POINTER, dst_ptr), (POINTER, src_ptr), (ORIGIN, dst_origin), (ORIGIN, src_origin), (REGION, region), \
    (PITCH, dst_row_pitch), (PITCH, dst_slice_pitch), (PITCH, src_row_pitch), (PITCH, src_slice_pitch)
#define RECTANGLE_FILL (POINTER, svm_ptr), (ORIGIN, origin), (REGION, region), (PITCH, row_pitch), (PITCH, slice_pitch), (VALUE, pattern), \
    (VALUE_SIZE, pattern_size)
#define IMAGE_ON_HOST (IMAGE, image), (ORIGIN, origin), (REGION, region), (PITCH, row_pitch), (PITCH, slice_pitch), (POINTER, ptr)
#define POCL_RECORDING(extension, name, what_it_needs, ...) \
    EXTENSION("cl_pocl_command_buffer_" extension, STATUS, name, (INTO_COMMAND_BUFFER, __VA_ARGS__, SYNC_POINTS), EFFECT_RECORD, .needs = what_it_needs)
EXTENSION_COMMAND("cl_pocl_svm_rect", clEnqueueSVMMemcpyRectPOCL, ((BLOCKING, blocking), RECTANGLE_OF_BLOCKS), EFFECT_ENQUEUE, .needs = NEEDS_SVM)
    VALID_UNSPECIFIED("dst_ptr = svm; src_ptr = svm_2; " ROWS_TO_COPY)
EXTENSION_COMMAND("cl_pocl_svm_rect", clEnqueueSVMMemFillRectPOCL, (RECTANGLE_FILL, (SIZE, size)), EFFECT_ENQUEUE, .needs = NEEDS_SVM)
    VALID_UNSPECIFIED("svm_ptr = svm; region = {16, 4, 1}; row_pitch = 32; pattern_size = 4; size = 64")
POCL_RECORDING("svm", clCommandSVMMemcpyPOCL, NEEDS_SVM, BLOCK_COPY)
    VALID_UNSPECIFIED("dst_ptr = svm; src_ptr = svm_2; size = 512")
POCL_RECORDING("svm", clCommandSVMMemcpyRectPOCL, NEEDS_SVM, RECTANGLE_OF_BLOCKS)
    VALID_UNSPECIFIED("dst_ptr = svm; src_ptr = svm_2; " ROWS_TO_COPY)
POCL_RECORDING("svm", clCommandSVMMemfillPOCL, NEEDS_SVM, (POINTER, svm_ptr), (SIZE, size), (VALUE, pattern), (VALUE_SIZE, pattern_size))
    VALID_UNSPECIFIED("svm_ptr = svm; pattern_size = 4")
POCL_RECORDING("svm", clCommandSVMMemfillRectPOCL, NEEDS_SVM, RECTANGLE_FILL)
    VALID_UNSPECIFIED("svm_ptr = svm; region = {16, 4, 1}; row_pitch = 32; pattern_size = 4")
POCL_RECORDING("host_buffer", clCommandReadBufferPOCL, 0, (MEMORY, buffer), (OFFSET, offset), (SIZE, size), (POINTER, ptr))
    VALID_UNSPECIFIED("ptr = host")
POCL_RECORDING("host_buffer", clCommandWriteBufferPOCL, 0, (MEMORY, buffer), (OFFSET, offset), (SIZE, size), (POINTER, ptr))
    VALID_UNSPECIFIED("ptr = host")
POCL_RECORDING("host_buffer", clCommandReadBufferRectPOCL, 0, (MEMORY, buffer), RECTANGLE_ON_HOST)
    VALID_UNSPECIFIED(ROWS_ON_HOST)
POCL_RECORDING("host_buffer", clCommandWriteBufferRectPOCL, 0, (MEMORY, buffer), RECTANGLE_ON_HOST)
    VALID_UNSPECIFIED(ROWS_ON_HOST)
POCL_RECORDING("host_buffer", clCommandReadImagePOCL, NEEDS_IMAGES, IMAGE_ON_HOST)
    VALID_UNSPECIFIED(ALL_PIXELS "; ptr = host")
POCL_RECORDING("host_buffer", clCommandWriteImagePOCL, NEEDS_IMAGES, IMAGE_ON_HOST)
    VALID_UNSPECIFIED(ALL_PIXELS "; ptr = host")

/* ---- Settings and waits ---- */

CORE(STATUS, clSetKernelArg, ((KERNEL, kernel), (NUMBER, arg_index), (VALUE_SIZE, arg_size), (VALUE, arg_value)), EFFECT_SET_ARGUMENT)
    VALID("kernel = bare_kernel; arg_size = 8; arg_value = &new_buffer")
    REFUSED("index", CL_INVALID_ARG_INDEX, "arg_index = 2")
    REFUSED("size", CL_INVALID_ARG_SIZE, "arg_size = 3")
    REFUSED("no-value", CL_INVALID_ARG_VALUE, "arg_index = 1; arg_size = 4; arg_value = NULL")
    REFUSED("no-sampler", CL_INVALID_SAMPLER, "kernel = image_kernel; arg_index = 1; arg_value = zeros")
CORE(STATUS, clSetKernelArgSVMPointer, ((KERNEL, kernel), (NUMBER, arg_index), (POINTER, arg_value)), EFFECT_SET_ARGUMENT, .needs = NEEDS_SVM)
    VALID("kernel = bare_kernel; arg_value = new_svm")
    REFUSED("index", CL_INVALID_ARG_INDEX, "arg_index = 2")
EXTENSION(INTEL_USM, STATUS, clSetKernelArgMemPointerINTEL, ((KERNEL, kernel), (NUMBER, arg_index), (POINTER, arg_value)), EFFECT_SET_ARGUMENT)
    VALID("kernel = bare_kernel; arg_value = new_usm")
    REFUSED("index", CL_INVALID_ARG_INDEX, "arg_index = 2")
CORE(STATUS, clSetKernelExecInfo, ((KERNEL, kernel), (CONSTANT, param_name), (VALUE_SIZE, param_value_size), (VALUE, param_value)), EFFECT_CONFIGURE,
     .needs = NEEDS_SVM)
    VALID("kernel = bare_kernel; param_name = CL_KERNEL_EXEC_INFO_SVM_PTRS; param_value_size = 8; param_value = &svm")
    BAD_VALUE("name", "param_name = 0")
    VARIANT("of-new-kernel", "kernel = new_kernel")
CORE(STATUS, clSetEventCallback, ((EVENT, event), (EXECUTION_STATUS, command_exec_callback_type), NOTIFY(EVENT_CALLBACK)), EFFECT_CONFIGURE)
    VALID("event = set_event; command_exec_callback_type = CL_COMPLETE; pfn_notify = callback")
    BAD_VALUE("no-function", "pfn_notify = NULL")
    BAD_VALUE("status", "command_exec_callback_type = CL_QUEUED")
CORE(STATUS, clSetUserEventStatus, ((USER_EVENT, event), (EXECUTION_STATUS, execution_status)), EFFECT_SET_STATUS)
    VALID("execution_status = CL_COMPLETE")
    BAD_VALUE("status", "execution_status = CL_RUNNING")
    REFUSED("twice", CL_INVALID_OPERATION, "event = set_event")
CORE(STATUS, clSetMemObjectDestructorCallback, ((MEMORY, memobj), NOTIFY(MEMORY_CALLBACK)), EFFECT_CONFIGURE)
    VALID("memobj = new_buffer; pfn_notify = callback")
    BAD_VALUE("no-function", "pfn_notify = NULL")
CORE(STATUS, clSetContextDestructorCallback, ((CONTEXT, context), NOTIFY(CONTEXT_CALLBACK)), EFFECT_CONFIGURE, .needs = NEEDS_3_0)
    VALID("context = new_context; pfn_notify = callback")
    BAD_VALUE("no-function", "pfn_notify = NULL")
CORE(STATUS, clSetProgramReleaseCallback, ((PROGRAM, program), NOTIFY(PROGRAM_CALLBACK)), EFFECT_CONFIGURE, .needs = NEEDS_2_2, .last_version = "2_2")
    VALID("program = unbuilt; pfn_notify = callback")
    BAD_VALUE("no-function", "pfn_notify = NULL")
CORE(STATUS, clSetProgramSpecializationConstant, ((PROGRAM, program), (NUMBER, spec_id), (VALUE_SIZE, spec_size), (VALUE, spec_value)),
     EFFECT_CONFIGURE, .needs = NEEDS_SPIRV | NEEDS_2_2)
    VALID("program = unbuilt_module; spec_id = 7; spec_size = 4")
    REFUSED("id", CL_INVALID_SPEC_ID, "spec_id = 1")
    BAD_VALUE("size", "spec_size = 3")
CORE(STATUS, clSetDefaultDeviceCommandQueue, ((CONTEXT, context), (DEVICE, device), (QUEUE, command_queue)), EFFECT_NONE, .needs = NEEDS_2_1)
    VALID("command_queue = device_queue")
    REFUSED("host-queue", CL_INVALID_COMMAND_QUEUE, "command_queue = queue")
CORE(STATUS, clWaitForEvents, ((COUNT, num_events), (WAIT_LIST, event_list)), EFFECT_WAIT)
    VALID("num_events = 1; event_list = {set_event}")
    BAD_VALUE("empty", "num_events = 0; event_list = NULL")
    REFUSED("foreign-event", CL_INVALID_CONTEXT, "num_events = 2; event_list = {set_event, foreign_event}")
    REFUSED("null-event", CL_INVALID_EVENT, "num_events = 2; event_list = {set_event, NULL}")
CORE(STATUS, clFlush, ((QUEUE, command_queue)), EFFECT_NONE) VALID("")
CORE(STATUS, clFinish, ((QUEUE, command_queue)), EFFECT_WAIT)

/* ---- References. Every sequence has its releases. ---- */

CORE(STATUS, clRetainDevice, ((DEVICE, device)), EFFECT_RETAIN, .needs = NEEDS_1_2) VALID("device = sub_device")
CORE(STATUS, clRetainContext, ((CONTEXT, context)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clRetainCommandQueue, ((QUEUE, command_queue)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clRetainMemObject, ((MEMORY, memobj)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clRetainSampler, ((SAMPLER, sampler)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clRetainProgram, ((PROGRAM, program)), EFFECT_RETAIN) VALID("program = unbuilt")
CORE(STATUS, clRetainKernel, ((KERNEL, kernel)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clRetainEvent, ((EVENT, event)), EFFECT_RETAIN) VALID("")
EXTENSION(KHR_COMMAND_BUFFER, STATUS, clRetainCommandBufferKHR, ((COMMAND_BUFFER, command_buffer)), EFFECT_RETAIN) VALID("")
CORE(STATUS, clReleaseDevice, ((DEVICE, device)), EFFECT_RELEASE, .needs = NEEDS_1_2)
CORE(STATUS, clReleaseContext, ((CONTEXT, context)), EFFECT_RELEASE)
CORE(STATUS, clReleaseCommandQueue, ((QUEUE, command_queue)), EFFECT_RELEASE)
CORE(STATUS, clReleaseMemObject, ((MEMORY, memobj)), EFFECT_RELEASE)
CORE(STATUS, clReleaseSampler, ((SAMPLER, sampler)), EFFECT_RELEASE)
CORE(STATUS, clReleaseProgram, ((PROGRAM, program)), EFFECT_RELEASE)
CORE(STATUS, clReleaseKernel, ((KERNEL, kernel)), EFFECT_RELEASE)
CORE(STATUS, clReleaseEvent, ((EVENT, event)), EFFECT_RELEASE)
EXTENSION(KHR_COMMAND_BUFFER, STATUS, clReleaseCommandBufferKHR, ((COMMAND_BUFFER, command_buffer)), EFFECT_RELEASE)
CORE(NONE, clSVMFree, ((CONTEXT, context), (SVM_BLOCK, svm_pointer)), EFFECT_FREE, .needs = NEEDS_SVM)
EXTENSION(INTEL_USM, STATUS, clMemBlockingFreeINTEL, ((CONTEXT, context), (SVM_BLOCK, ptr)), EFFECT_RELEASE)

/* ---- Queries ---- */

#define PLAIN_QUERY(name, question, what_it_needs, ...) \
    CORE(STATUS, name, (__VA_ARGS__, QUESTION_AND_ANSWER), EFFECT_NONE, .needs = what_it_needs) \
        VALID("param_name = " question) \
        BAD_VALUE("short", "param_value_size = 1") \
        BAD_VALUE("name", "param_name = 0")
CORE(STATUS, clGetPlatformIDs, ((NUMBER, num_entries), (OUTPUT, platforms), (OUTPUT, num_platforms)), EFFECT_NONE)
    VALID("num_entries = 1")
CORE(STATUS, clGetDeviceIDs, ((PLATFORM, platform), (FLAGS, device_type), (NUMBER, num_entries), (OUTPUT, devices), (OUTPUT, num_devices)), EFFECT_NONE)
    VALID("device_type = 0xFFFFFFFF; num_entries = 1")
    REFUSED("type", CL_INVALID_DEVICE_TYPE, "device_type = 0")
PLAIN_QUERY(clGetPlatformInfo, "CL_PLATFORM_NAME", 0, (PLATFORM, platform))
PLAIN_QUERY(clGetDeviceInfo, "CL_DEVICE_NAME", 0, (DEVICE, device))
PLAIN_QUERY(clGetContextInfo, "CL_CONTEXT_DEVICES", 0, (CONTEXT, context))
PLAIN_QUERY(clGetCommandQueueInfo, "CL_QUEUE_CONTEXT", 0, (QUEUE, command_queue))
PLAIN_QUERY(clGetMemObjectInfo, "CL_MEM_SIZE", 0, (MEMORY, memobj))
PLAIN_QUERY(clGetImageInfo, "CL_IMAGE_WIDTH", NEEDS_IMAGES, (IMAGE, image))
PLAIN_QUERY(clGetPipeInfo, "CL_PIPE_PACKET_SIZE", NEEDS_PIPES, (PIPE, pipe))
PLAIN_QUERY(clGetSamplerInfo, "CL_SAMPLER_FILTER_MODE", 0, (SAMPLER, sampler))
PLAIN_QUERY(clGetProgramInfo, "CL_PROGRAM_KERNEL_NAMES", 0, (PROGRAM, program))
    VARIANT("binary-sizes", "param_name = CL_PROGRAM_BINARY_SIZES")
CORE(STATUS, clGetProgramBuildInfo, ((PROGRAM, program), (DEVICE, device), QUESTION_AND_ANSWER), EFFECT_NONE)
    VALID("param_name = CL_PROGRAM_BUILD_LOG")
    BAD_VALUE("name", "param_name = 0")
    BAD_VALUE("short", "program = program_with_log; param_value_size = 1")
    VARIANT("of-warning", "program = program_with_log")
    VARIANT("size-of-warning", "program = program_with_log; param_value_size = 0; param_value = NULL")
PLAIN_QUERY(clGetKernelInfo, "CL_KERNEL_FUNCTION_NAME", 0, (KERNEL, kernel))
CORE(STATUS, clGetKernelArgInfo, ((KERNEL, kernel), (NUMBER, arg_indx), QUESTION_AND_ANSWER), EFFECT_NONE, .needs = NEEDS_1_2)
    VALID("param_name = CL_KERNEL_ARG_NAME")
    REFUSED("index", CL_INVALID_ARG_INDEX, "arg_indx = 2")
PLAIN_QUERY(clGetKernelWorkGroupInfo, "CL_KERNEL_WORK_GROUP_SIZE", 0, (KERNEL, kernel), (DEVICE, device))
CORE(STATUS, clGetKernelSubGroupInfo, ((KERNEL, kernel), (DEVICE, device), (CONSTANT, param_name), (VALUE_SIZE, input_value_size), (VALUE, input_value),
     (OUTPUT_SIZE, param_value_size), (OUTPUT, param_value), (OUTPUT, param_value_size_ret)), EFFECT_NONE, .needs = NEEDS_2_1)
    VALID("param_name = CL_KERNEL_MAX_NUM_SUB_GROUPS; input_value = NULL; param_value_size = 8")
    BAD_VALUE("name", "param_name = 0")
PLAIN_QUERY(clGetEventInfo, "CL_EVENT_COMMAND_EXECUTION_STATUS", 0, (EVENT, event))
PLAIN_QUERY(clGetEventProfilingInfo, "CL_PROFILING_COMMAND_END", 0, (EVENT, event))
EXTENSION(INTEL_USM, STATUS, clGetMemAllocInfoINTEL, ((CONTEXT, context), (POINTER, ptr), QUESTION_AND_ANSWER), EFFECT_NONE)
    VALID("ptr = usm; param_name = 0x419C; param_value_size = 8")
    BAD_VALUE("name", "param_name = 0")
EXTENSION(KHR_COMMAND_BUFFER, STATUS, clGetCommandBufferInfoKHR, ((COMMAND_BUFFER, command_buffer), QUESTION_AND_ANSWER), EFFECT_NONE)
    VALID("param_name = 0x1295; param_value_size = 4")
    BAD_VALUE("name", "param_name = 0")
CORE(STATUS, clGetSupportedImageFormats, ((CONTEXT, context), (MEMORY_FLAGS, flags), (CONSTANT, image_type), (NUMBER, num_entries),
     (OUTPUT, image_formats), (OUTPUT, num_image_formats)), EFFECT_NONE, .needs = NEEDS_IMAGES)
    VALID("image_type = CL_MEM_OBJECT_IMAGE2D; num_entries = 512")
    BAD_VALUE("type", "image_type = 0")
CORE(STATUS, clGetHostTimer, ((DEVICE, device), (OUTPUT, host_timestamp)), EFFECT_NONE, .needs = NEEDS_2_1)
    VALID("")
    BAD_VALUE("null-pointer", "host_timestamp = NULL")
CORE(STATUS, clGetDeviceAndHostTimer, ((DEVICE, device), (OUTPUT, device_timestamp), (OUTPUT, host_timestamp)), EFFECT_NONE, .needs = NEEDS_2_1)
    VALID("")
    BAD_VALUE("null-pointer", "device_timestamp = NULL")
CORE(NONE, clGetExtensionFunctionAddress, ((TEXT, func_name)), EFFECT_NONE, .last_version = "1_1")
    VALID("func_name = \"clIcdGetPlatformIDsKHR\"")
CORE(NONE, clGetExtensionFunctionAddressForPlatform, ((PLATFORM, platform), (TEXT, func_name)), EFFECT_NONE, .needs = NEEDS_1_2)
    VALID("func_name = \"clNoSuchFunction\"")
CORE(STATUS, clUnloadCompiler, ((NONE, void)), EFFECT_NONE, .last_version = "1_1") VALID("")
CORE(STATUS, clUnloadPlatformCompiler, ((PLATFORM, platform)), EFFECT_NONE, .needs = NEEDS_1_2) VALID("")

/* ---- Semaphores ---- */

#define KHR_SEMAPHORE "cl_khr_semaphore"
#define SEMAPHORE_LIST ((COUNT, num_sema_objects), (SEMAPHORES, sema_objects), (OPAQUE, sema_payload_list))
#define BAD_SEMAPHORE_LISTS BAD_VALUE("no-semaphores", "num_sema_objects = 0") \
    REFUSED("null-semaphore", /* CL_INVALID_SEMAPHORE_KHR */ -1142, "sema_objects = {NULL}")
EXTENSION(KHR_SEMAPHORE, SEMAPHORE, clCreateSemaphoreWithPropertiesKHR, ((CONTEXT, context), (PROPERTIES, sema_props), ERRCODE_RET), EFFECT_CREATE)
    VALID("sema_props = {0x203D, 1, 0}") /* CL_SEMAPHORE_TYPE_KHR is binary */
    BAD_VALUE("no-properties", "sema_props = NULL")
    REFUSED("property", CL_INVALID_PROPERTY, "sema_props = {0x203D, 1, 1, 1, 0}")
EXTENSION(KHR_SEMAPHORE, STATUS, clRetainSemaphoreKHR, ((SEMAPHORE, sema_object)), EFFECT_RETAIN) VALID("")
EXTENSION(KHR_SEMAPHORE, STATUS, clReleaseSemaphoreKHR, ((SEMAPHORE, sema_object)), EFFECT_RELEASE)
EXTENSION_COMMAND(KHR_SEMAPHORE, clEnqueueSignalSemaphoresKHR, SEMAPHORE_LIST, EFFECT_ENQUEUE, .signalling = SIGNALS)
    VALID("num_sema_objects = 1; sema_objects = {new_semaphore}") BAD_SEMAPHORE_LISTS
EXTENSION_COMMAND(KHR_SEMAPHORE, clEnqueueWaitSemaphoresKHR, SEMAPHORE_LIST, EFFECT_ENQUEUE, .signalling = TAKES_SIGNAL)
    VALID("num_sema_objects = 1; sema_objects = {signalled_semaphore}") BAD_SEMAPHORE_LISTS
EXTENSION(KHR_SEMAPHORE, STATUS, clGetSemaphoreInfoKHR, ((SEMAPHORE, sema_object), QUESTION_AND_ANSWER), EFFECT_NONE)
    VALID("param_name = 0x203A; param_value_size = 4") /* CL_SEMAPHORE_REFERENCE_COUNT_KHR */
    BAD_VALUE("name", "param_name = 0")

/* ---- Functions whose references and commands are counted, and which a sequence cannot repeat ---- */

#define ONLY_FOLLOWED .is_only_followed = true
#define SHARED_OBJECTS(count) (COUNT, count), (MEMORY_LIST, mem_objects)
#define GL_TEXTURE (CONTEXT, context), (MEMORY_FLAGS, flags), (CONSTANT, target), (NUMBER, miplevel), (NUMBER, texture), ERRCODE_RET
CORE(MEMORY, clCreateFromGLBuffer, ((CONTEXT, context), (MEMORY_FLAGS, flags), (NUMBER, bufobj), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(IMAGE, clCreateFromGLRenderbuffer, ((CONTEXT, context), (MEMORY_FLAGS, flags), (NUMBER, renderbuffer), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(IMAGE, clCreateFromGLTexture, (GL_TEXTURE), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(IMAGE, clCreateFromGLTexture2D, (GL_TEXTURE), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(IMAGE, clCreateFromGLTexture3D, (GL_TEXTURE), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(EVENT, clCreateEventFromGLsyncKHR, ((CONTEXT, context), (OPAQUE, sync), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
CORE_COMMAND(clEnqueueAcquireGLObjects, (SHARED_OBJECTS(num_objects)), EFFECT_ENQUEUE, ONLY_FOLLOWED)
CORE_COMMAND(clEnqueueReleaseGLObjects, (SHARED_OBJECTS(num_objects)), EFFECT_ENQUEUE, ONLY_FOLLOWED)
CORE(IMAGE, clCreateFromEGLImageKHR, ((CONTEXT, context), (OPAQUE, egldisplay), (OPAQUE, eglimage), (MEMORY_FLAGS, flags), (OPAQUE, properties),
     ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
CORE(EVENT, clCreateEventFromEGLSyncKHR, ((CONTEXT, context), (OPAQUE, sync), (OPAQUE, display), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
CORE_COMMAND(clEnqueueAcquireEGLObjectsKHR, (SHARED_OBJECTS(num_objects)), EFFECT_ENQUEUE, ONLY_FOLLOWED)
CORE_COMMAND(clEnqueueReleaseEGLObjectsKHR, (SHARED_OBJECTS(num_objects)), EFFECT_ENQUEUE, ONLY_FOLLOWED)
CORE(STATUS, clCreateSubDevicesEXT, ((DEVICE, in_device), (OPAQUE, properties), (COUNT, num_entries), (NEW_DEVICES, out_devices), (OUTPUT, num_devices)),
     EFFECT_CREATE, ONLY_FOLLOWED)
CORE(STATUS, clRetainDeviceEXT, ((DEVICE, device)), EFFECT_RETAIN, ONLY_FOLLOWED)
CORE(STATUS, clReleaseDeviceEXT, ((DEVICE, device)), EFFECT_RELEASE, ONLY_FOLLOWED)

#define FOLLOWED_COMMAND(extension, name, ...) EXTENSION_COMMAND(extension, name, (__VA_ARGS__), EFFECT_ENQUEUE, ONLY_FOLLOWED)
EXTENSION("cl_khr_external_semaphore", STATUS, clGetSemaphoreHandleForTypeKHR, ((SEMAPHORE, sema_object), (DEVICE, device), (CONSTANT, handle_type),
          (OUTPUT_SIZE, handle_size), (OUTPUT, handle_ptr), (OUTPUT, handle_size_ret)), EFFECT_NONE, ONLY_FOLLOWED)
EXTENSION("cl_khr_external_semaphore_sync_fd", STATUS, clReImportSemaphoreSyncFdKHR, ((SEMAPHORE, sema_object), (OPAQUE, reimport_props), (NUMBER, fd)),
          EFFECT_NONE, ONLY_FOLLOWED)
FOLLOWED_COMMAND("cl_khr_external_memory", clEnqueueAcquireExternalMemObjectsKHR, SHARED_OBJECTS(num_mem_objects))
FOLLOWED_COMMAND("cl_khr_external_memory", clEnqueueReleaseExternalMemObjectsKHR, SHARED_OBJECTS(num_mem_objects))
EXTENSION("cl_khr_command_buffer_mutable_dispatch", STATUS, clUpdateMutableCommandsKHR, ((COMMAND_BUFFER, command_buffer), (OPAQUE, mutable_config)),
          EFFECT_NONE, ONLY_FOLLOWED)
EXTENSION("cl_khr_terminate_context", STATUS, clTerminateContextKHR, ((CONTEXT, context)), EFFECT_NONE, ONLY_FOLLOWED)
EXTENSION("cl_khr_unified_svm", SVM_BLOCK, clSVMAllocWithPropertiesKHR, ((CONTEXT, context), (OPAQUE, properties), (NUMBER, svm_type_index),
          (SIZE, size), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
EXTENSION("cl_khr_unified_svm", STATUS, clSVMFreeWithPropertiesKHR, ((CONTEXT, context), (OPAQUE, properties), (FLAGS, flags), (SVM_BLOCK, ptr)),
          EFFECT_FREE, ONLY_FOLLOWED)
FOLLOWED_COMMAND("cl_ext_migrate_memobject", clEnqueueMigrateMemObjectEXT, SHARED_OBJECTS(num_mem_objects), (FLAGS, flags))

#define ARM_SVM "cl_arm_shared_virtual_memory"
EXTENSION("cl_arm_import_memory", MEMORY, clImportMemoryARM, ((CONTEXT, context), (MEMORY_FLAGS, flags), (OPAQUE, properties), (OPAQUE, memory),
          (SIZE, size), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
EXTENSION(ARM_SVM, SVM_BLOCK, clSVMAllocARM, ((CONTEXT, context), (MEMORY_FLAGS, flags), (SIZE, size), (NUMBER, alignment)), EFFECT_CREATE,
          .release = "clSVMFreeARM", ONLY_FOLLOWED)
EXTENSION(ARM_SVM, NONE, clSVMFreeARM, ((CONTEXT, context), (SVM_BLOCK, svm_pointer)), EFFECT_FREE, ONLY_FOLLOWED)
EXTENSION(ARM_SVM, STATUS, clSetKernelArgSVMPointerARM, ((KERNEL, kernel), (NUMBER, arg_index), (POINTER, arg_value)), EFFECT_SET_ARGUMENT, ONLY_FOLLOWED)
EXTENSION_COMMAND(ARM_SVM, clEnqueueSVMFreeARM, (BLOCKS_AND_CALLBACK), EFFECT_ENQUEUE_FREE, ONLY_FOLLOWED)
EXTENSION_COMMAND(ARM_SVM, clEnqueueSVMMapARM, (BLOCK_MAP), EFFECT_MAP, .release = "clEnqueueSVMUnmapARM", ONLY_FOLLOWED)
EXTENSION_COMMAND(ARM_SVM, clEnqueueSVMUnmapARM, ((SVM_BLOCK, svm_ptr)), EFFECT_UNMAP, ONLY_FOLLOWED)
FOLLOWED_COMMAND(ARM_SVM, clEnqueueSVMMemcpyARM, (BLOCKING, blocking_copy), BLOCK_COPY)
FOLLOWED_COMMAND(ARM_SVM, clEnqueueSVMMemFillARM, BLOCK_FILL(svm_ptr))

FOLLOWED_COMMAND("cl_img_use_gralloc_ptr", clEnqueueAcquireGrallocObjectsIMG, SHARED_OBJECTS(num_objects))
FOLLOWED_COMMAND("cl_img_use_gralloc_ptr", clEnqueueReleaseGrallocObjectsIMG, SHARED_OBJECTS(num_objects))
FOLLOWED_COMMAND("cl_img_generate_mipmap", clEnqueueGenerateMipmapIMG, (IMAGE, src_image), (IMAGE, dst_image), (CONSTANT, mipmap_filter_mode),
                 (OPAQUE, array_region), (OPAQUE, mip_region))
EXTENSION("cl_img_cancel_command", STATUS, clCancelCommandsIMG, ((OPAQUE, event_list), (VALUE_SIZE, num_events_in_list)), EFFECT_NONE, ONLY_FOLLOWED)

#define INTEL_VA_API "cl_intel_va_api_media_sharing"
#define HOST_PIPE(blocking) (PROGRAM, program), (TEXT, pipe_symbol), (BLOCKING, blocking), (POINTER, ptr), (SIZE, size)
EXTENSION("cl_intel_accelerator", ACCELERATOR, clCreateAcceleratorINTEL, ((CONTEXT, context), (CONSTANT, accelerator_type),
          (VALUE_SIZE, descriptor_size), (OPAQUE, descriptor), ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
EXTENSION("cl_intel_accelerator", STATUS, clRetainAcceleratorINTEL, ((ACCELERATOR, accelerator)), EFFECT_RETAIN, ONLY_FOLLOWED)
EXTENSION("cl_intel_accelerator", STATUS, clReleaseAcceleratorINTEL, ((ACCELERATOR, accelerator)), EFFECT_RELEASE, ONLY_FOLLOWED)
EXTENSION(INTEL_VA_API, IMAGE, clCreateFromVA_APIMediaSurfaceINTEL, ((CONTEXT, context), (MEMORY_FLAGS, flags), (OPAQUE, surface), (NUMBER, plane),
          ERRCODE_RET), EFFECT_CREATE, ONLY_FOLLOWED)
FOLLOWED_COMMAND(INTEL_VA_API, clEnqueueAcquireVA_APIMediaSurfacesINTEL, SHARED_OBJECTS(num_objects))
FOLLOWED_COMMAND(INTEL_VA_API, clEnqueueReleaseVA_APIMediaSurfacesINTEL, SHARED_OBJECTS(num_objects))
FOLLOWED_COMMAND("cl_intel_program_scope_host_pipe", clEnqueueReadHostPipeINTEL, HOST_PIPE(blocking_read))
FOLLOWED_COMMAND("cl_intel_program_scope_host_pipe", clEnqueueWriteHostPipeINTEL, HOST_PIPE(blocking_write))

/* ---- A program's binary on the host, and the assignment that hands an object on to the next cycle ---- */

HELPER(BINARY, clleak_build_binary, ((TEXT, source)), EFFECT_CREATE, .needs = NEEDS_COMPILER, .runs_compiler = true)
HELPER(NONE, free, ((BINARY, binary)), EFFECT_RELEASE)
HELPER(NONE, carry, ((SVM_BLOCK, to), (SVM_BLOCK, from)), EFFECT_CARRY)
/* clang-format on */

#undef CORE
#undef EXTENSION
#undef EARLIER
#undef HELPER
#undef RECIPE
