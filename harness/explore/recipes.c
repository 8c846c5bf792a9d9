/* Every refusal here is one that the OpenCL API specification, or that of the extension, lists for the call.
 * Those that follow from a parameter's type, such as a null or foreign handle, are added in subjects.c. */
#include "explore/recipes.h"

#include "sequence/constants.h"

#define PIXELS "{CL_RGBA, CL_UNSIGNED_INT8}"
#define SQUARE "{CL_MEM_OBJECT_IMAGE2D, 8, 8}"
#define BUFFER_IN(context, flags) "clCreateBuffer(" context ", " flags ", 1024, NULL, &status)"
#define IMAGE_IN(context, format)                                                                            \
    "clCreateImage(" context ", CL_MEM_READ_WRITE, " format ", " SQUARE ", NULL, &status)"
/* Its semicolon is an escape, since a plain one would end the argument. */
#define SOURCE "\"kernel void set(global uint *to, uint value) { to[get_global_id(0)] = value\\073 }\""
#define BUILD(program) "\nclBuildProgram(" program ", 1, {device}, \"\", NULL, NULL)"
#define SET_ARGUMENTS(kernel, buffer)                                                                        \
    "\nclSetKernelArg(" kernel ", 0, 8, &" buffer ")\nclSetKernelArg(" kernel ", 1, 4, zeros)"
#define CONTEXT_PROPERTIES "{CL_CONTEXT_PLATFORM, platform, 0}"
/* SPIR-V 1.0 for an empty kernel, for 64-bit addresses. */
#define MODULE                                                                                               \
    "{0x07230203, 0x10000, 0, 5, 0, 0x20011, 4, 0x20011, 6, 0x3000E, 2, 2, 0x4000F, 6, 3, 0x6B, 0x20013, "   \
    "1, "                                                                                                    \
    "0x30021, 2, 1, 0x50036, 1, 3, 0, 2, 0x200F8, 4, 0x100FD, 0x10038}"

/* clang-format off */
const struct fixture fixtures[] = {
    {"foreign_context", "clCreateContext(" CONTEXT_PROPERTIES ", 1, {device}, NULL, NULL, &status)", false},
    {"foreign_buffer", BUFFER_IN("foreign_context", "CL_MEM_READ_WRITE"), false},
    {"foreign_image", IMAGE_IN("foreign_context", PIXELS), false},
    {"foreign_event", "clCreateUserEvent(foreign_context, &status)\n"
                      "clSetUserEventStatus(foreign_event, CL_COMPLETE)", false},
    {"foreign_program", "clCreateProgramWithSource(foreign_context, 1, " SOURCE ", NULL, &status)"
                        BUILD("foreign_program"), false},
    {"foreign_kernel", "clCreateKernel(foreign_program, \"set\", &status)"
                       SET_ARGUMENTS("foreign_kernel", "foreign_buffer"), false},
    {"program", "clCreateProgramWithSource(context, 1, " SOURCE ", NULL, &status)" BUILD("program"), false},
    {"binary", "clleak_build_binary(" SOURCE ")", false},
    {"compiled", "clCreateProgramWithSource(context, 1, " SOURCE ", NULL, &status)\n"
                 "clCompileProgram(compiled, 1, {device}, \"\", 0, NULL, NULL, NULL, NULL)", false},
    {"new_program", "clCreateProgramWithSource(context, 1, " SOURCE ", NULL, &status)" BUILD("new_program"), true},
    {"unbuilt", "clCreateProgramWithSource(context, 1, " SOURCE ", NULL, &status)", true},
    {"unbuilt_module", "clCreateProgramWithIL(context, " MODULE ", 120, &status)", true},
    {"buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE"), false},
    {"buffer_2", BUFFER_IN("context", "CL_MEM_READ_WRITE"), false},
    {"new_buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE"), true},
    {"closed_buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS"), false},
    {"image", IMAGE_IN("context", PIXELS), false},
    {"image_2", IMAGE_IN("context", PIXELS), false},
    {"float_image", IMAGE_IN("context", "{CL_RGBA, CL_FLOAT}"), false},
    {"closed_image", "clCreateImage(context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, " PIXELS ", " SQUARE
                     ", NULL, &status)", false},
    {"pipe", "clCreatePipe(context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, 4, 16, NULL, &status)", false},
    {"sampler", "clCreateSampler(context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status)", false},
    {"kernel", "clCreateKernel(program, \"set\", &status)" SET_ARGUMENTS("kernel", "buffer"), false},
    {"bare_kernel", "clCreateKernel(program, \"set\", &status)", false},
    {"svm", "clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0)", false},
    {"svm_2", "clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0)", false},
    {"new_svm", "clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0)", true},
    {"svm_kernel", "clCreateKernel(program, \"set\", &status)\nclSetKernelArgSVMPointer(svm_kernel, 0, new_svm)\n"
                   "clSetKernelArg(svm_kernel, 1, 4, zeros)", true},
    {"mapped_svm", "clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0)\n"
                   "clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, mapped_svm, 1024, 0, NULL, NULL)", true},
    {"usm", "clSharedMemAllocINTEL(context, device, NULL, 1024, 0, &status)", false},
    {"usm_2", "clDeviceMemAllocINTEL(context, device, NULL, 1024, 0, &status)", false},
    {"new_usm", "clSharedMemAllocINTEL(context, device, NULL, 1024, 0, &status)", true},
    {"usm_kernel", "clCreateKernel(program, \"set\", &status)\n"
                   "clSetKernelArgMemPointerINTEL(usm_kernel, 0, new_usm)\nclSetKernelArg(usm_kernel, 1, 4, zeros)", true},
    {"mapped", "clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 1024, 0, NULL, NULL, &status)", true},
    {"user_event", "clCreateUserEvent(context, &status)", true},
    {"set_event", "clCreateUserEvent(context, &status)\nclSetUserEventStatus(set_event, CL_COMPLETE)", true},
    {"new_context", "clCreateContext(" CONTEXT_PROPERTIES ", 1, {device}, NULL, NULL, &status)", true},
    {"profiling_queue", "clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status)", false},
    {"done_event", "@clEnqueueMarkerWithWaitList(profiling_queue, 0, NULL, &done_event)\n"
                   "clFinish(profiling_queue)", true},
    {"device_queue", "clCreateCommandQueueWithProperties(context, device, {CL_QUEUE_PROPERTIES, "
                     "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0}, "
                     "&status)", false},
    {"sub_device", "@clCreateSubDevices(device, {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}, 1, &sub_device, NULL)", false},
    {"commands", "clCreateCommandBufferKHR(1, {queue}, NULL, &status)", true},
    {"final_commands", "clCreateCommandBufferKHR(1, {queue}, NULL, &status)\n"
                       "clFinalizeCommandBufferKHR(final_commands)", true},
};

#define VALUE(name, edits) {name, CL_INVALID_VALUE, edits}
#define OVERLAP(edits) {"overlap", CL_MEM_COPY_OVERLAP, edits}
#define NO_HOST_ACCESS(kind) {"no-host-access", CL_INVALID_OPERATION, "2=closed_" kind}
#define NOT_AN_IMAGE(place) {"buffer-as-image", CL_INVALID_MEM_OBJECT, place "=buffer_2"}
#define BAD_FLAGS(place) VALUE("flags", place "=CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY")
#define NO_HOST_POINTER(place) {"host-pointer", CL_INVALID_HOST_PTR, place "=CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR"}
#define NO_FORMAT(place) {"no-format", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, place "=NULL"}
#define NO_DEVICE(place) {"null-device", CL_INVALID_DEVICE, place "={NULL}"}
#define ORIGIN "{0, 0, 0}"
#define RECTANGLE ORIGIN "; " ORIGIN "; {16, 4, 1}; 32; 0; 32; 0"
#define ALL_PIXELS "{8, 8, 1}"
#define CALL(name, text, ...) {.function = name, .arguments = text, .refusals = {__VA_ARGS__}}
#define VARIANT(which, name, text) {.function = name, .arguments = text, .variant = which}
#define NEVER_REFUSED {0}
#define QUERY(name, object, what) \
    CALL(name, object "; " what "; 4096; output; output", VALUE("short", "-3=1"), VALUE("name", "-4=0"))
#define SHAPE(which, shape) VARIANT(which, "clCreateImage", "context; CL_MEM_READ_WRITE; " PIXELS "; " shape "; NULL")
#define TRANSFER(name) \
    CALL(name, "queue; buffer; CL_FALSE; 0; 1024; host", VALUE("range", "4=4"), VALUE("null-pointer", "6=NULL"), \
         NO_HOST_ACCESS("buffer"))
#define RECTANGLE_TRANSFER(name) \
    CALL(name, "queue; buffer; CL_FALSE; " RECTANGLE "; host", VALUE("range", "4={0, 30, 0}"), \
         VALUE("empty", "6={0, 4, 1}"), VALUE("pitch", "7=8"), VALUE("null-pointer", "11=NULL"), NO_HOST_ACCESS("buffer"))
#define IMAGE_TRANSFER(name) \
    CALL(name, "queue; image; CL_FALSE; " ORIGIN "; " ALL_PIXELS "; 0; 0; host", VALUE("range", "4={0, 1, 0}"), \
         VALUE("null-pointer", "8=NULL"), NOT_AN_IMAGE("2"), NO_HOST_ACCESS("image"))
#define BLOCK_COPY(name, to, from) \
    CALL(name, "queue; CL_FALSE; " to "; " from "; 512", VALUE("null-pointer", "3=NULL"), OVERLAP("4=" to " + 4"))
#define BLOCK_FILL(name, block) \
    CALL(name, "queue; " block "; zeros; 4; 1024", VALUE("null-pointer", "2=NULL"), VALUE("null-pattern", "3=NULL"), \
         VALUE("pattern-size", "4=3"), VALUE("uneven-size", "5=1022"))
#define USM_ALLOCATION(name, before) \
    CALL(name, before "; NULL; 1024; 0", {"size", CL_INVALID_BUFFER_SIZE, "-2=0"}, VALUE("alignment", "-1=3"), \
         {"property", CL_INVALID_PROPERTY, "-3={1, 1, 0}"})

const struct recipe recipes[] = {
    CALL("clCreateContext", CONTEXT_PROPERTIES "; 1; {device}; callback; NULL", VALUE("no-devices", "2=0"),
         {"property", CL_INVALID_PROPERTY, "1={CL_CONTEXT_PLATFORM, platform, 1, 1, 0}"}),
    CALL("clCreateContextFromType", CONTEXT_PROPERTIES "; 1; NULL; NULL", {"type", CL_INVALID_DEVICE_TYPE, "2=0"},
         {"absent-type", CL_DEVICE_NOT_FOUND, "2=16"}, {"property", CL_INVALID_PROPERTY, "1={CL_CONTEXT_PLATFORM, platform, 1, 1, 0}"}),
    CALL("clCreateSubDevices", "device; {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}; 1; &made; NULL",
         VALUE("scheme", "2={1, 0}"),
         {"count", CL_INVALID_DEVICE_PARTITION_COUNT, "2={CL_DEVICE_PARTITION_BY_COUNTS, 100000, 0, 0}"}),
    CALL("clCreateCommandQueue", "context; device; 0", VALUE("properties", "3=0x40000000"),
         {"null-device", CL_INVALID_DEVICE, "2=NULL"}),
    VARIANT("profiling", "clCreateCommandQueue", "context; device; CL_QUEUE_PROFILING_ENABLE"),
    VARIANT("out-of-order", "clCreateCommandQueue", "context; device; CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"),
    CALL("clCreateCommandQueueWithProperties", "context; device; {CL_QUEUE_PROPERTIES, 0, 0}",
         VALUE("properties", "3={1, 1, 0}"), {"null-device", CL_INVALID_DEVICE, "2=NULL"}),
    CALL("clCreateCommandQueueWithPropertiesKHR", "context; device; {CL_QUEUE_PROPERTIES, 0, 0}",
         VALUE("properties", "3={1, 1, 0}")),
    CALL("clCreateBuffer", "context; CL_MEM_READ_WRITE; 1024; NULL", BAD_FLAGS("2"), NO_HOST_POINTER("2"),
         {"size", CL_INVALID_BUFFER_SIZE, "3=0"}),
    VARIANT("using-host", "clCreateBuffer", "context; CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR; 1024; host + 4096"),
    VARIANT("copying-host", "clCreateBuffer", "context; CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR; 1024; host"),
    VARIANT("in-host", "clCreateBuffer", "context; CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR; 1024; NULL"),
    VARIANT("over-svm", "clCreateBuffer", "context; CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR; 1024; svm"),
    CALL("clCreateBufferWithProperties", "context; {0}; CL_MEM_READ_WRITE; 1024; NULL", BAD_FLAGS("3"),
         NO_HOST_POINTER("3"), {"size", CL_INVALID_BUFFER_SIZE, "4=0"}, {"property", CL_INVALID_PROPERTY, "2={1, 1, 0}"}),
    CALL("clCreateBufferWithPropertiesINTEL", "context; {0}; CL_MEM_READ_WRITE; 1024; NULL",
         {"size", CL_INVALID_BUFFER_SIZE, "4=0"}),
    CALL("clCreateSubBuffer", "buffer; 0; CL_BUFFER_CREATE_TYPE_REGION; {0, 512}", VALUE("range", "4={0, 2048}"),
         VALUE("type", "3=0"), {"size", CL_INVALID_BUFFER_SIZE, "4={0, 0}"},
         {"misaligned", CL_MISALIGNED_SUB_BUFFER_OFFSET, "4={1, 512}"}, {"of-image", CL_INVALID_MEM_OBJECT, "1=image"}),
    CALL("clCreateImage", "context; CL_MEM_READ_WRITE; " PIXELS "; " SQUARE "; NULL", BAD_FLAGS("2"),
         NO_HOST_POINTER("2"), NO_FORMAT("3"), {"no-shape", CL_INVALID_IMAGE_DESCRIPTOR, "4=NULL"},
         {"size", CL_INVALID_IMAGE_SIZE, "4={CL_MEM_OBJECT_IMAGE2D, 16777216, 1}"}),
    SHAPE("1d", "{CL_MEM_OBJECT_IMAGE1D, 8}"),
    SHAPE("3d", "{CL_MEM_OBJECT_IMAGE3D, 4, 4, 4}"),
    SHAPE("array", "{CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 4, 0, 4}"),
    SHAPE("over-buffer", "{CL_MEM_OBJECT_IMAGE1D_BUFFER, 8, 0, 0, 0, 0, 0, buffer}"),
    CALL("clCreateImageWithProperties", "context; {0}; CL_MEM_READ_WRITE; " PIXELS "; " SQUARE "; NULL",
         BAD_FLAGS("3"), NO_HOST_POINTER("3"), NO_FORMAT("4"), {"property", CL_INVALID_PROPERTY, "2={1, 1, 0}"},
         {"no-shape", CL_INVALID_IMAGE_DESCRIPTOR, "5=NULL"},
         {"size", CL_INVALID_IMAGE_SIZE, "5={CL_MEM_OBJECT_IMAGE2D, 16777216, 1}"}),
    CALL("clCreateImage2D", "context; CL_MEM_READ_WRITE; " PIXELS "; 8; 8; 0; NULL", BAD_FLAGS("2"),
         NO_HOST_POINTER("2"), NO_FORMAT("3"), {"size", CL_INVALID_IMAGE_SIZE, "4=0"}),
    CALL("clCreateImage3D", "context; CL_MEM_READ_WRITE; " PIXELS "; 4; 4; 4; 0; 0; NULL", BAD_FLAGS("2"),
         NO_HOST_POINTER("2"), NO_FORMAT("3"), {"size", CL_INVALID_IMAGE_SIZE, "4=0"}),
    CALL("clCreatePipe", "context; CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS; 4; 16; NULL", BAD_FLAGS("2"),
         {"size", CL_INVALID_PIPE_SIZE, "3=0"}),
    CALL("clCreateSampler", "context; 0; CL_ADDRESS_CLAMP; CL_FILTER_NEAREST", VALUE("mode", "4=1")),
    CALL("clCreateSamplerWithProperties", "context; {CL_SAMPLER_FILTER_MODE, 0x1140, 0}", VALUE("property", "2={1, 1, 0}")),
    CALL("clSVMAlloc", "context; CL_MEM_READ_WRITE; 1024; 0", VALUE("size", "3=0"), VALUE("alignment", "4=3")),
    USM_ALLOCATION("clHostMemAllocINTEL", "context"),
    USM_ALLOCATION("clDeviceMemAllocINTEL", "context; device"),
    USM_ALLOCATION("clSharedMemAllocINTEL", "context; device"),
    CALL("clMemFreeINTEL", "context; new_usm", NEVER_REFUSED),
    CALL("clCreateUserEvent", "context", NEVER_REFUSED),
    CALL("clCreateCommandBufferKHR", "1; {queue}; NULL", VALUE("property", "3={1, 1, 0}")),
    CALL("clFinalizeCommandBufferKHR", "commands", {"twice", CL_INVALID_OPERATION, "1=final_commands"}),
    CALL("clRemapCommandBufferKHR", "final_commands; 1; 1; {queue}; 0; NULL; NULL", NEVER_REFUSED),

    CALL("clCreateProgramWithSource", "context; 1; " SOURCE "; NULL", VALUE("no-text", "3=NULL")),
    CALL("clCreateProgramWithBinary", "context; 1; {device}; &binary; &binary; NULL", VALUE("no-length", "4={0}"),
         NO_DEVICE("3")),
    CALL("clCreateProgramWithBuiltInKernels", "context; 1; {device}; \"" BUILT_IN_KERNEL "\"",
         VALUE("name", "4=\"no_such_kernel\""), NO_DEVICE("3")),
    CALL("clCreateProgramWithIL", "context; " MODULE "; 120", VALUE("empty", "3=0"),
         VALUE("malformed", "2={1, 2, 3, 4, 5, 6}; 3=24")),
    CALL("clCreateProgramWithILKHR", "context; " MODULE "; 120", VALUE("empty", "3=0")),
    CALL("clBuildProgram", "unbuilt; 1; {device}; \"\"; NULL; NULL", VALUE("no-devices", "3=NULL"), NO_DEVICE("3"),
         {"options", CL_INVALID_BUILD_OPTIONS, "4=\"-no-such-option\""}),
    CALL("clCompileProgram", "unbuilt; 1; {device}; \"\"; 0; NULL; NULL; NULL; NULL", VALUE("no-devices", "3=NULL"),
         NO_DEVICE("3"), VALUE("no-headers", "5=1"), {"options", CL_INVALID_COMPILER_OPTIONS, "4=\"-no-such-option\""}),
    CALL("clLinkProgram", "context; 1; {device}; \"\"; 1; {compiled}; NULL; NULL", VALUE("no-inputs", "5=0; 6=NULL"),
         {"null-input", CL_INVALID_PROGRAM, "6={NULL}"}, {"options", CL_INVALID_LINKER_OPTIONS, "4=\"-no-such-option\""}),
    CALL("clCreateKernel", "program; \"set\"", {"name", CL_INVALID_KERNEL_NAME, "2=\"absent\""},
         VALUE("no-name", "2=NULL"), {"unbuilt", CL_INVALID_PROGRAM_EXECUTABLE, "1=unbuilt"}),
    VARIANT("of-new-program", "clCreateKernel", "new_program; \"set\""),
    CALL("clCreateKernelsInProgram", "program; 1; &made; NULL", VALUE("no-room", "2=0"),
         {"unbuilt", CL_INVALID_PROGRAM_EXECUTABLE, "1=unbuilt"}),
    CALL("clCloneKernel", "kernel", NEVER_REFUSED),

    CALL("clEnqueueCopyBuffer", "queue; buffer; buffer_2; 0; 0; 512", VALUE("range", "5=516"), OVERLAP("3=buffer; 5=4")),
    TRANSFER("clEnqueueReadBuffer"),
    TRANSFER("clEnqueueWriteBuffer"),
    RECTANGLE_TRANSFER("clEnqueueReadBufferRect"),
    RECTANGLE_TRANSFER("clEnqueueWriteBufferRect"),
    CALL("clEnqueueCopyBufferRect", "queue; buffer; buffer_2; " RECTANGLE, VALUE("range", "5={0, 30, 0}"),
         VALUE("empty", "6={0, 4, 1}"), VALUE("pitch", "7=8"), OVERLAP("3=buffer; 5={4, 0, 0}")),
    CALL("clEnqueueFillBuffer", "queue; buffer; zeros; 4; 0; 1024", VALUE("range", "5=4"),
         VALUE("null-pattern", "3=NULL"), VALUE("pattern-size", "4=3"), VALUE("uneven-size", "6=1022")),
    IMAGE_TRANSFER("clEnqueueReadImage"),
    IMAGE_TRANSFER("clEnqueueWriteImage"),
    CALL("clEnqueueFillImage", "queue; image; zeros; " ORIGIN "; " ALL_PIXELS, VALUE("range", "4={0, 1, 0}"),
         VALUE("null-colour", "3=NULL"), NOT_AN_IMAGE("2")),
    CALL("clEnqueueCopyImage", "queue; image; image_2; " ORIGIN "; " ORIGIN "; {4, 4, 1}", VALUE("range", "5={0, 5, 0}"),
         OVERLAP("3=image; 5={1, 1, 0}"), {"formats", CL_IMAGE_FORMAT_MISMATCH, "3=float_image"}, NOT_AN_IMAGE("3")),
    CALL("clEnqueueCopyImageToBuffer", "queue; image; buffer; " ORIGIN "; " ALL_PIXELS "; 0",
         VALUE("range", "4={0, 1, 0}"), VALUE("buffer-range", "6=772"), NOT_AN_IMAGE("2")),
    CALL("clEnqueueCopyBufferToImage", "queue; buffer; image; 0; " ORIGIN "; " ALL_PIXELS,
         VALUE("range", "5={0, 1, 0}"), VALUE("buffer-range", "4=772"), NOT_AN_IMAGE("3")),
    CALL("clEnqueueMapBuffer", "queue; buffer; CL_FALSE; CL_MAP_READ | CL_MAP_WRITE; 0; 1024", VALUE("range", "5=4"),
         VALUE("empty", "6=0"), VALUE("flags", "4=CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION"), NO_HOST_ACCESS("buffer")),
    CALL("clEnqueueMapImage", "queue; image; CL_FALSE; CL_MAP_READ | CL_MAP_WRITE; " ORIGIN "; " ALL_PIXELS "; output; NULL",
         VALUE("range", "5={0, 1, 0}"), VALUE("no-pitch", "7=NULL"), NOT_AN_IMAGE("2"), NO_HOST_ACCESS("image")),
    CALL("clEnqueueUnmapMemObject", "queue; buffer; mapped", VALUE("other-buffer", "2=buffer_2")),
    CALL("clEnqueueMigrateMemObjects", "queue; 1; {buffer}; 0", VALUE("empty", "2=0"), VALUE("flags", "4=0x40000000"),
         {"null-memory", CL_INVALID_MEM_OBJECT, "2=2; 3={buffer, NULL}"},
         {"foreign-memory", CL_INVALID_CONTEXT, "2=2; 3={buffer, foreign_buffer}"}),
    VARIANT("to-host", "clEnqueueMigrateMemObjects", "queue; 1; {buffer}; 1"),
    CALL("clEnqueueNDRangeKernel", "queue; kernel; 1; NULL; {16}; NULL", {"dimensions", CL_INVALID_WORK_DIMENSION, "3=0"},
         {"group-size", CL_INVALID_WORK_GROUP_SIZE, "6={5}"},
         {"item-size", CL_INVALID_WORK_ITEM_SIZE, "5={16777216}; 6={16777216}"},
         {"offset", CL_INVALID_GLOBAL_OFFSET, "4={0xFFFFFFFFFFFFFFFF}"},
         {"unset-arguments", CL_INVALID_KERNEL_ARGS, "2=bare_kernel"}),
    VARIANT("on-svm", "clEnqueueNDRangeKernel", "queue; svm_kernel; 1; NULL; {16}; NULL"),
    VARIANT("on-usm", "clEnqueueNDRangeKernel", "queue; usm_kernel; 1; NULL; {16}; NULL"),
    CALL("clEnqueueTask", "queue; kernel", {"unset-arguments", CL_INVALID_KERNEL_ARGS, "2=bare_kernel"}),
    CALL("clEnqueueNativeKernel", "queue; callback; zeros; 16; 0; NULL; NULL", VALUE("no-function", "2=NULL"),
         VALUE("no-arguments", "3=NULL"), VALUE("no-memory-list", "5=1")),
    CALL("clEnqueueMarkerWithWaitList", "queue", NEVER_REFUSED),
    CALL("clEnqueueBarrierWithWaitList", "queue", NEVER_REFUSED),
    CALL("clEnqueueMarker", "queue; &made", VALUE("no-event", "2=NULL")),
    CALL("clEnqueueBarrier", "queue", NEVER_REFUSED),
    CALL("clEnqueueWaitForEvents", "queue; 1; {set_event}", VALUE("empty", "2=0; 3=NULL"),
         {"foreign-event", CL_INVALID_CONTEXT, "3={foreign_event}"}),
    CALL("clEnqueueSVMFree", "queue; 1; {new_svm}; NULL; NULL", VALUE("no-list", "3=NULL")),
    VARIANT("by-callback", "clEnqueueSVMFree", "queue; 1; {new_svm}; callback; NULL"),
    BLOCK_COPY("clEnqueueSVMMemcpy", "svm", "svm_2"),
    VARIANT("to-host", "clEnqueueSVMMemcpy", "queue; CL_FALSE; host; svm; 512"),
    BLOCK_FILL("clEnqueueSVMMemFill", "svm"),
    CALL("clEnqueueSVMMap", "queue; CL_FALSE; CL_MAP_WRITE; svm; 1024", VALUE("null-pointer", "4=NULL"), VALUE("empty", "5=0")),
    CALL("clEnqueueSVMUnmap", "queue; mapped_svm", VALUE("null-pointer", "2=NULL")),
    CALL("clEnqueueSVMMigrateMem", "queue; 1; {svm}; NULL; 0", VALUE("empty", "2=0"), VALUE("range", "4={2048}")),
    BLOCK_COPY("clEnqueueMemcpyINTEL", "usm", "usm_2"),
    VARIANT("to-host", "clEnqueueMemcpyINTEL", "queue; CL_FALSE; host; usm_2; 512"),
    BLOCK_FILL("clEnqueueMemFillINTEL", "usm"),
    /* The specification no longer has this function, and so requires no error of it. */
    VARIANT("deprecated", "clEnqueueMemsetINTEL", "queue; usm; 0; 1024"),
    CALL("clEnqueueMigrateMemINTEL", "queue; usm; 1024; 1", VALUE("flags", "4=0x40000000")),
    VARIANT("to-device", "clEnqueueMigrateMemINTEL", "queue; usm; 1024; 0"),
    CALL("clEnqueueMemAdviseINTEL", "queue; usm; 1024; 0", NEVER_REFUSED),
    CALL("clEnqueueCommandBufferKHR", "0; NULL; final_commands", {"not-finalized", CL_INVALID_OPERATION, "3=commands"},
         VALUE("no-queues", "1=1")),

    CALL("clSetKernelArg", "bare_kernel; 0; 8; &new_buffer", {"index", CL_INVALID_ARG_INDEX, "2=2"},
         {"size", CL_INVALID_ARG_SIZE, "3=3"}, {"no-value", CL_INVALID_ARG_VALUE, "2=1; 3=4; 4=NULL"}),
    CALL("clSetKernelArgSVMPointer", "bare_kernel; 0; new_svm", {"index", CL_INVALID_ARG_INDEX, "2=2"}),
    CALL("clSetKernelArgMemPointerINTEL", "bare_kernel; 0; new_usm", {"index", CL_INVALID_ARG_INDEX, "2=2"}),
    CALL("clSetKernelExecInfo", "bare_kernel; CL_KERNEL_EXEC_INFO_SVM_PTRS; 8; &svm", VALUE("name", "2=0")),
    CALL("clSetEventCallback", "set_event; CL_COMPLETE; callback; NULL", VALUE("no-function", "3=NULL"),
         VALUE("status", "2=CL_QUEUED")),
    CALL("clSetUserEventStatus", "user_event; CL_COMPLETE", VALUE("status", "2=CL_RUNNING"),
         {"twice", CL_INVALID_OPERATION, "1=set_event"}),
    CALL("clSetMemObjectDestructorCallback", "new_buffer; callback; NULL", VALUE("no-function", "2=NULL")),
    CALL("clSetContextDestructorCallback", "new_context; callback; NULL", VALUE("no-function", "2=NULL")),
    CALL("clSetProgramReleaseCallback", "unbuilt; callback; NULL", VALUE("no-function", "2=NULL")),
    {"clSetProgramSpecializationConstant", "unbuilt_module; 1; 4; zeros", {{"id", CL_INVALID_SPEC_ID, "2=1"}}, NULL, true},
    CALL("clSetDefaultDeviceCommandQueue", "context; device; device_queue", {"host-queue", CL_INVALID_COMMAND_QUEUE, "3=queue"}),
    CALL("clWaitForEvents", "1; {set_event}", VALUE("empty", "1=0; 2=NULL"),
         {"foreign-event", CL_INVALID_CONTEXT, "1=2; 2={set_event, foreign_event}"}),
    CALL("clFlush", "queue", NEVER_REFUSED),
    CALL("clRetainDevice", "sub_device", NEVER_REFUSED),
    CALL("clRetainContext", "context", NEVER_REFUSED),
    CALL("clRetainCommandQueue", "queue", NEVER_REFUSED),
    CALL("clRetainMemObject", "buffer", NEVER_REFUSED),
    CALL("clRetainSampler", "sampler", NEVER_REFUSED),
    CALL("clRetainProgram", "unbuilt", NEVER_REFUSED),
    CALL("clRetainKernel", "kernel", NEVER_REFUSED),
    CALL("clRetainEvent", "done_event", NEVER_REFUSED),
    CALL("clRetainCommandBufferKHR", "commands", NEVER_REFUSED),

    CALL("clGetPlatformIDs", "1; output; output", NEVER_REFUSED),
    CALL("clGetDeviceIDs", "platform; 0xFFFFFFFF; 1; output; output", {"type", CL_INVALID_DEVICE_TYPE, "2=0"}),
    QUERY("clGetPlatformInfo", "platform", "CL_PLATFORM_NAME"),
    QUERY("clGetDeviceInfo", "device", "CL_DEVICE_NAME"),
    QUERY("clGetContextInfo", "context", "CL_CONTEXT_DEVICES"),
    QUERY("clGetCommandQueueInfo", "queue", "CL_QUEUE_CONTEXT"),
    QUERY("clGetMemObjectInfo", "buffer", "CL_MEM_SIZE"),
    QUERY("clGetImageInfo", "image", "CL_IMAGE_WIDTH"),
    QUERY("clGetPipeInfo", "pipe", "CL_PIPE_PACKET_SIZE"),
    QUERY("clGetSamplerInfo", "sampler", "CL_SAMPLER_FILTER_MODE"),
    QUERY("clGetProgramInfo", "program", "CL_PROGRAM_KERNEL_NAMES"),
    VARIANT("binary-sizes", "clGetProgramInfo", "program; CL_PROGRAM_BINARY_SIZES; 4096; output; output"),
    CALL("clGetProgramBuildInfo", "program; device; CL_PROGRAM_BUILD_LOG; 4096; output; output", VALUE("name", "3=0")),
    QUERY("clGetKernelInfo", "kernel", "CL_KERNEL_FUNCTION_NAME"),
    CALL("clGetKernelArgInfo", "kernel; 0; CL_KERNEL_ARG_NAME; 4096; output; output", {"index", CL_INVALID_ARG_INDEX, "2=2"}),
    QUERY("clGetKernelWorkGroupInfo", "kernel; device", "CL_KERNEL_WORK_GROUP_SIZE"),
    CALL("clGetKernelSubGroupInfo", "kernel; device; CL_KERNEL_MAX_NUM_SUB_GROUPS; 0; NULL; 8; output; output",
         VALUE("name", "3=0")),
    QUERY("clGetEventInfo", "done_event", "CL_EVENT_COMMAND_EXECUTION_STATUS"),
    QUERY("clGetEventProfilingInfo", "done_event", "CL_PROFILING_COMMAND_END"),
    CALL("clGetMemAllocInfoINTEL", "context; usm; 0x419C; 8; output; output", VALUE("name", "3=0")),
    CALL("clGetCommandBufferInfoKHR", "commands; 0x1295; 4; output; output", VALUE("name", "2=0")),
    CALL("clGetSupportedImageFormats", "context; CL_MEM_READ_WRITE; CL_MEM_OBJECT_IMAGE2D; 512; output; output",
         VALUE("type", "3=0")),
    CALL("clGetHostTimer", "device; output", VALUE("null-pointer", "2=NULL")),
    CALL("clGetDeviceAndHostTimer", "device; output; output", VALUE("null-pointer", "2=NULL")),
    CALL("clGetExtensionFunctionAddress", "\"clIcdGetPlatformIDsKHR\"", NEVER_REFUSED),
    CALL("clGetExtensionFunctionAddressForPlatform", "platform; \"clNoSuchFunction\"", NEVER_REFUSED),
    CALL("clUnloadCompiler", "", NEVER_REFUSED),
    CALL("clUnloadPlatformCompiler", "platform", NEVER_REFUSED),
};
/* clang-format on */

const size_t fixture_count = COUNT_OF(fixtures);
const size_t recipe_count = COUNT_OF(recipes);
