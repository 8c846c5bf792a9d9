#include "explore/fixtures.h"

#include "support/arena.h"

#define BUFFER_IN(context, flags) "clCreateBuffer(" context ", " flags ", 1024, NULL, &status)"
#define IMAGE_IN(context, format)                                                                            \
    "clCreateImage(" context ", CL_MEM_READ_WRITE, " format ", " SQUARE ", NULL, &status)"
#define BUILD(program) "\nclBuildProgram(" program ", 1, {device}, \"\", NULL, NULL)"
#define SET_ARGUMENTS(kernel, buffer)                                                                        \
    "\nclSetKernelArg(" kernel ", 0, 8, &" buffer ")\nclSetKernelArg(" kernel ", 1, 4, zeros)"
#define PROGRAM_OF(source) "clCreateProgramWithSource(context, 1, " source ", NULL, &status)"
/* Drivers set up more for a kernel that has local memory or may print. With its value of 0, it never does. */
#define LOCAL_SOURCE                                                                                         \
    "\"kernel void stage(constant uint *from, uint value, local uint *shared) { shared[get_local_id(0)] = "  \
    "*from\\073 barrier(CLK_LOCAL_MEM_FENCE)\\073 if (value) printf(\\\"%u\\\", *shared)\\073 }\""
/* For launches that should be refused: if one runs all the same, it touches nothing. */
#define EMPTY_SOURCE "\"kernel void empty(global uint *to, uint value) {}\""
#define IMAGE_SOURCE                                                                                         \
    "\"kernel void copy(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) { int2 at = "  \
    "(int2)(get_global_id(0), get_global_id(1))\\073 write_imageui(to, at, read_imageui(from, sampler, "     \
    "at))\\073 }\""
#define SOURCE_WITH_ATTRIBUTES                                                                               \
    "\"kernel __attribute__((reqd_work_group_size(1, 1, 1), work_group_size_hint(1, 1, 1), "                 \
    "vec_type_hint(uint4))) void hinted(global const uint *restrict from) { local uint shared[4]\\073 "      \
    "shared[*from % 4] = 1\\073 }\""
#define COUNTING_SOURCE                                                                                      \
    "\"global uint calls = 1\\073 kernel void count(global uint *to, uint value) { if (get_global_id(0) == " \
    "0) *to = calls++\\073 }\""
#define COMPILE(program) "\nclCompileProgram(" program ", 1, {device}, \"\", 0, NULL, NULL, NULL, NULL)"
#define COMMANDS_OF_A_LAUNCH(commands)                                                                       \
    "clCreateCommandBufferKHR(1, {queue}, NULL, &status)\n"                                                  \
    "clCommandNDRangeKernelKHR(" commands                                                                    \
    ", NULL, NULL, kernel, 1, NULL, {16}, NULL, 0, NULL, NULL, NULL)\n"                                      \
    "clFinalizeCommandBufferKHR(" commands ")"
/* MODULE with a specialisation constant of 32 bits, whose id is 7. */
#define PROGRAM_WITH_CONSTANT                                                                                \
    "clCreateProgramWithIL(context, {0x07230203, 0x10000, 0, 7, 0, 0x20011, 4, 0x20011, 6, 0x3000E, 2, 2, "  \
    "0x4000F, 6, 3, 0x6B, 0x40047, 6, 1, 7, 0x20013, 1, 0x30021, 2, 1, 0x40015, 5, 32, 0, 0x40032, 5, 6, "   \
    "0, 0x50036, 1, 3, 0, 2, 0x200F8, 4, 0x100FD, 0x10038}, 168, &status)"

/* clang-format off */
const struct fixture fixtures[] = {
    {"foreign_context", "clCreateContext(" OF_THE_PLATFORM ", 1, {device}, NULL, NULL, &status)", false},
    {"foreign_buffer", BUFFER_IN("foreign_context", "CL_MEM_READ_WRITE"), false},
    {"foreign_image", IMAGE_IN("foreign_context", PIXELS), false},
    {"foreign_queue", "clCreateCommandQueue(foreign_context, device, 0, &status)", false},
    {"foreign_event", "clCreateUserEvent(foreign_context, &status)\n"
                      "clSetUserEventStatus(foreign_event, CL_COMPLETE)", false},
    {"foreign_program", "clCreateProgramWithSource(foreign_context, 1, " EMPTY_SOURCE ", NULL, &status)"
                        BUILD("foreign_program"), false},
    {"foreign_kernel", "clCreateKernel(foreign_program, \"empty\", &status)"
                       SET_ARGUMENTS("foreign_kernel", "foreign_buffer"), false},
    {"program", PROGRAM_OF(SOURCE) BUILD("program"), false},
    {"binary", "clleak_build_binary(" SOURCE ")", false},
    {"compiled", PROGRAM_OF(SOURCE) COMPILE("compiled"), false},
    {"newly_compiled", PROGRAM_OF("new " SOURCE) COMPILE("newly_compiled"), true},
    {"incomplete", PROGRAM_OF("\"void absent(void)\\073 kernel void call(void) { absent()\\073 }\"") COMPILE("incomplete"), false},
    {"header", PROGRAM_OF(SOURCE), false},
    {"with_include", PROGRAM_OF("\"#include \\\"set.h\\\"\""), true},
    {"with_attributes", PROGRAM_OF(SOURCE_WITH_ATTRIBUTES), true},
    {"program_to_rebuild", PROGRAM_OF(SOURCE) BUILD("program_to_rebuild"), false},
    {"counting_program", PROGRAM_OF(COUNTING_SOURCE)
                         "\nclBuildProgram(counting_program, 1, {device}, \"-cl-std=CL3.0\", NULL, NULL)", true},
    {"failed_program", PROGRAM_OF("\"#ifndef MENDED\\n#error\\n#endif\\nkernel void empty(void) {}\"")
                       BUILD("failed_program") " -> -11", true},
    /* After the second build, its log may come from a cache. */
    {"program_with_log", PROGRAM_OF("\"#warning mind\\nkernel void empty(void) {}\"")
                         BUILD("program_with_log") BUILD("program_with_log"), false},
    {"exported_program", PROGRAM_OF(SOURCE) BUILD("exported_program")
                         "\nclGetProgramInfo(exported_program, CL_PROGRAM_BINARY_SIZES, 4096, output, NULL)", true},
    {"new_source_program", PROGRAM_OF("new " SOURCE) BUILD("new_source_program"), true},
    {"new_binary", "clleak_build_binary(new " SOURCE_WITH_ATTRIBUTES ")", true},
    {"from_new_binary", "clCreateProgramWithBinary(context, 1, {device}, &new_binary, &new_binary, NULL, &status)", true},
    {"new_program", PROGRAM_OF(SOURCE) BUILD("new_program"), true},
    {"unbuilt", PROGRAM_OF(SOURCE), true},
    {"broken", PROGRAM_OF("\"kernel void broken(void) { no_such_name }\""), true},
    {"from_binary", "clCreateProgramWithBinary(context, 1, {device}, &binary, &binary, NULL, &status)", true},
    {"empty_program", PROGRAM_OF(EMPTY_SOURCE) BUILD("empty_program"), false},
    {"local_program", PROGRAM_OF(LOCAL_SOURCE) BUILD("local_program"), false},
    {"image_program", PROGRAM_OF(IMAGE_SOURCE) BUILD("image_program"), false},
    {"unbuilt_module", PROGRAM_WITH_CONSTANT, true},
    {"built_module", PROGRAM_WITH_CONSTANT BUILD("built_module"), true},
    {"specialized_module", PROGRAM_WITH_CONSTANT "\nclSetProgramSpecializationConstant(specialized_module, 7, 4, zeros)", true},
    {"buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE"), false},
    {"buffer_2", BUFFER_IN("context", "CL_MEM_READ_WRITE"), false},
    {"new_buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE"), true},
    {"host_buffer", "clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, 1024, host + 4096, &status)", false},
    {"part", "clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, {0, 512}, &status)", false},
    /* Its sub-buffer covers only a part, and ends where no other may start. */
    {"divided_buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE")
                       "\nodd_part = clCreateSubBuffer(divided_buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, {0, 100}, &status)", true},
    /* For ranges that are too long. Its origin suits the alignment that any device asks of a sub-buffer. */
    {"outer_buffer", "clCreateBuffer(context, CL_MEM_READ_WRITE, 12288, NULL, &status)", false},
    {"inner_buffer", "clCreateSubBuffer(outer_buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, {4096, 1024}, &status)", false},
    {"closed_buffer", BUFFER_IN("context", "CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS"), false},
    {"image", IMAGE_IN("context", PIXELS), false},
    {"image_2", IMAGE_IN("context", PIXELS), false},
    {"buffer_image", "clCreateImage(context, CL_MEM_READ_WRITE, " PIXELS ", " OVER_BUFFER ", NULL, &status)", false},
    {"unorm_image", IMAGE_IN("context", "{CL_RGBA, CL_UNORM_INT8}"), false},
    {"closed_image", "clCreateImage(context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, " PIXELS ", " SQUARE
                     ", NULL, &status)", false},
    {"pipe", "clCreatePipe(context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, 4, 16, NULL, &status)", false},
    {"sampler", "clCreateSampler(context, 0, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status)", false},
    {"kernel", "clCreateKernel(program, \"set\", &status)" SET_ARGUMENTS("kernel", "buffer"), false},
    {"counting_kernel", "clCreateKernel(counting_program, \"count\", &status)" SET_ARGUMENTS("counting_kernel", "buffer"), true},
    {"bare_kernel", "clCreateKernel(program, \"set\", &status)", false},
    {"new_kernel", "clCreateKernel(program, \"set\", &status)", true},
    {"new_source_kernel", "clCreateKernel(new_source_program, \"set\", &status)" SET_ARGUMENTS("new_source_kernel", "buffer"), true},
    {"empty_kernel", "clCreateKernel(empty_program, \"empty\", &status)" SET_ARGUMENTS("empty_kernel", "buffer"), false},
    {"bare_empty_kernel", "clCreateKernel(empty_program, \"empty\", &status)", false},
    {"part_kernel", "clCreateKernel(program, \"set\", &status)" SET_ARGUMENTS("part_kernel", "part"), false},
    {"local_kernel", "clCreateKernel(local_program, \"stage\", &status)" SET_ARGUMENTS("local_kernel", "buffer")
                     "\nclSetKernelArg(local_kernel, 2, 64, NULL)", false},
    {"image_kernel", "clCreateKernel(image_program, \"copy\", &status)\nclSetKernelArg(image_kernel, 0, 8, &image)\n"
                     "clSetKernelArg(image_kernel, 1, 8, &sampler)\nclSetKernelArg(image_kernel, 2, 8, &image_2)", false},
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
    {"failed_event", "clCreateUserEvent(context, &status)\nclSetUserEventStatus(failed_event, -1)", true},
    {"new_context", "clCreateContext(" OF_THE_PLATFORM ", 1, {device}, NULL, NULL, &status)", true},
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
    {"launch_commands", COMMANDS_OF_A_LAUNCH("launch_commands"), false},
    {"new_launch_commands", COMMANDS_OF_A_LAUNCH("new_launch_commands"), true},
    {"new_semaphore", "clCreateSemaphoreWithPropertiesKHR(context, {0x203D, 1, 0}, &status)", true},
    {"signalled_semaphore", "clCreateSemaphoreWithPropertiesKHR(context, {0x203D, 1, 0}, &status)\n"
                            "clEnqueueSignalSemaphoresKHR(queue, 1, {signalled_semaphore}, NULL, 0, NULL, NULL)", true},
};
/* clang-format on */

const size_t fixture_count = COUNT_OF(fixtures);
_Static_assert(COUNT_OF(fixtures) <= MOST_FIXTURES, "a sequence has room to note each fixture");
