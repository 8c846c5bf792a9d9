/* The types of OpenCL's parameters and results. wire/types.h says what each trait means.
 *
 *   OBJECT(identifier, C type, name in results, traits...)   a handle whose references are counted
 *   TYPE(identifier, C type, form, traits...)                any other
 *
 * The includer defines these two. New objects go last, since their order is that of a stored file's columns.
 */
/* clang-format off */
OBJECT(CONTEXT, cl_context, "cl_context", .variable = "own_context", .usual = "context", .release = "clReleaseContext")
OBJECT(QUEUE, cl_command_queue, "cl_command_queue", .variable = "own_queue", .usual = "queue", .release = "clReleaseCommandQueue")
OBJECT(MEMORY, cl_mem, "cl_mem", .variable = "buffer", .usual = "buffer", .release = "clReleaseMemObject", .can_be_carried = true)
OBJECT(SAMPLER, cl_sampler, "cl_sampler", .variable = "sampler", .usual = "sampler", .release = "clReleaseSampler", .can_be_carried = true)
OBJECT(PROGRAM, cl_program, "cl_program", .variable = "program", .usual = "program", .release = "clReleaseProgram")
OBJECT(KERNEL, cl_kernel, "cl_kernel", .variable = "kernel", .usual = "kernel", .release = "clReleaseKernel", .can_be_carried = true)
OBJECT(EVENT, cl_event, "cl_event", .variable = "event", .usual = "done_event", .release = "clReleaseEvent", .can_be_carried = true)
OBJECT(DEVICE, cl_device_id, "cl_device_id", .variable = "sub_device", .usual = "device", .release = "clReleaseDevice", .may_be_null = true)
OBJECT(COMMAND_BUFFER, void *, "cl_command_buffer_khr", .variable = "commands", .usual = "commands", .release = "clReleaseCommandBufferKHR")
OBJECT(SVM_BLOCK, void *, "svm_block", .variable = "block", .usual = "svm", .release = "clSVMFree", .can_be_carried = true)
OBJECT(MAP, void *, "map", .variable = "mapped", .usual = "mapped", .release = "clEnqueueUnmapMemObject")
OBJECT(SEMAPHORE, void *, "cl_semaphore_khr", .variable = "semaphore", .usual = "new_semaphore", .release = "clReleaseSemaphoreKHR")
OBJECT(ACCELERATOR, void *, "cl_accelerator_intel", .release = "clReleaseAcceleratorINTEL")

/* Other handles, and kinds of those above. */
TYPE(PLATFORM, cl_platform_id, FORM_HANDLE, .holds = TYPE_PLATFORM, .usual = "platform", .may_be_null = true)
TYPE(BINARY, unsigned char *, FORM_HANDLE, .holds = TYPE_BINARY, .variable = "binary", .release = "free")
TYPE(IMAGE, cl_mem, FORM_HANDLE, .holds = TYPE_MEMORY, .variable = "image", .usual = "image")
TYPE(PIPE, cl_mem, FORM_HANDLE, .holds = TYPE_MEMORY, .variable = "pipe_object", .usual = "pipe")
TYPE(USER_EVENT, cl_event, FORM_HANDLE, .holds = TYPE_EVENT, .variable = "user_event", .usual = "user_event")

/* Lists of handles. */
TYPE(DEVICES, void *, FORM_LIST, .holds = TYPE_DEVICE, .is_counted = true)
TYPE(QUEUES, const cl_command_queue *, FORM_LIST, .holds = TYPE_QUEUE, .is_counted = true)
TYPE(MEMORY_LIST, void *, FORM_LIST, .holds = TYPE_MEMORY, .is_counted = true)
TYPE(PROGRAMS, void *, FORM_LIST, .holds = TYPE_PROGRAM, .is_counted = true)
TYPE(WAIT_LIST, const cl_event *, FORM_LIST, .holds = TYPE_EVENT, .is_counted = true)
TYPE(SEMAPHORES, const void *, FORM_LIST, .holds = TYPE_SEMAPHORE, .is_counted = true, .literal = "(void *[])")
TYPE(BLOCKS_TO_FREE, void *, FORM_LIST, .holds = TYPE_SVM_BLOCK, .is_counted = true, .literal = "(void *[])")
TYPE(BLOCKS, void *, FORM_LIST, .holds = TYPE_SVM_BLOCK, .is_counted = true, .literal = "(const void *[])")
TYPE(BINARIES, void *, FORM_BINARIES, .holds = TYPE_BINARY, .is_counted = true)

/* Places for what a call gives back. */
TYPE(NEW_EVENT, cl_event *, FORM_NEW_HANDLES, .holds = TYPE_EVENT)
TYPE(NEW_KERNELS, void *, FORM_NEW_HANDLES, .holds = TYPE_KERNEL, .is_counted = true, .usual = "&made")
TYPE(NEW_DEVICES, void *, FORM_NEW_HANDLES, .holds = TYPE_DEVICE, .is_counted = true, .usual = "&made")
TYPE(ERROR_CODE, cl_int *, FORM_ERROR_CODE, .usual = "&status")
TYPE(OUTPUT, void *, FORM_OUTPUT, .usual = "output")

/* Numbers. */
TYPE(STATUS, cl_int, FORM_NUMBER)
TYPE(EXECUTION_STATUS, cl_int, FORM_NUMBER)
TYPE(NUMBER, cl_uint, FORM_NUMBER)
TYPE(COUNT, cl_uint, FORM_NUMBER, .gives_count = true)
TYPE(DIMENSIONS, cl_uint, FORM_NUMBER, .gives_count = true)
TYPE(CONSTANT, cl_uint, FORM_NUMBER, .is_code = true)
TYPE(BLOCKING, cl_uint, FORM_NUMBER, .usual = "CL_FALSE")
TYPE(MEMORY_FLAGS, cl_bitfield, FORM_NUMBER, .is_code = true, .is_bitfield = true, .usual = "CL_MEM_READ_WRITE")
TYPE(MAP_FLAGS, cl_bitfield, FORM_NUMBER, .is_code = true, .is_bitfield = true, .usual = "CL_MAP_READ | CL_MAP_WRITE")
TYPE(QUEUE_FLAGS, cl_bitfield, FORM_NUMBER, .is_code = true, .is_bitfield = true)
TYPE(FLAGS, cl_bitfield, FORM_NUMBER, .is_code = true, .is_bitfield = true)
TYPE(SIZE, size_t, FORM_NUMBER, .usual = "1024") /* of memory that is made or used */
TYPE(OFFSET, size_t, FORM_NUMBER)
TYPE(PITCH, size_t, FORM_NUMBER)
TYPE(PIXEL_COUNT, size_t, FORM_NUMBER)
TYPE(VALUE_SIZE, size_t, FORM_NUMBER)
TYPE(OUTPUT_SIZE, size_t, FORM_NUMBER, .usual = "4096")

/* Lists of numbers, and structures. */
TYPE(ORIGIN, const size_t *, FORM_LIST, .length = 3, .literal = "(size_t[])", .usual = "{0, 0, 0}")
TYPE(REGION, const size_t *, FORM_LIST, .length = 3, .literal = "(size_t[])")
TYPE(WORK_SIZES, const size_t *, FORM_LIST, .is_counted = true, .length = 3, .literal = "(size_t[])")
TYPE(LENGTHS, const size_t *, FORM_LIST, .is_counted = true, .literal = "(size_t[])", .accepts = {TYPE_BINARY})
TYPE(WORDS, const void *, FORM_LIST, .is_counted = true, .has_narrow_items = true, .is_code = true, .literal = "(cl_uint[])")
TYPE(BUFFER_REGION, void *, FORM_LIST, .length = 2, .literal = "&(cl_buffer_region)")
TYPE(IMAGE_FORMAT, void *, FORM_LIST, .length = 2, .has_narrow_items = true, .literal = "&(cl_image_format)")
TYPE(IMAGE_SHAPE, void *, FORM_LIST, .literal = "&(cl_image_desc)", .accepts = {TYPE_MEMORY})
TYPE(PROPERTIES, const cl_ulong *, FORM_LIST, .property_length = 2, .literal = "(cl_bitfield[])")
TYPE(CONTEXT_PROPERTIES, void *, FORM_LIST, .property_length = 2, .literal = "(cl_context_properties[])", .accepts = {TYPE_PLATFORM})
TYPE(PARTITION, void *, FORM_LIST, .property_length = 1, .literal = "(cl_device_partition_property[])")

/* Other pointers. */
TYPE(POINTER, void *, FORM_POINTER, .accepts = {TYPE_POINTER, TYPE_SVM_BLOCK, TYPE_MAP}) /* to host or shared memory */
TYPE(VALUE, const void *, FORM_VALUE, .usual = "zeros", .accepts = {TYPE_MEMORY, TYPE_SAMPLER, TYPE_SVM_BLOCK, TYPE_QUEUE})
TYPE(TEXT, void *, FORM_TEXT)
TYPE(TEXTS, void *, FORM_TEXT, .is_counted = true)
TYPE(OPAQUE, void *, FORM_OPAQUE)

TYPE(EVENT_CALLBACK, void *, FORM_CALLBACK, .variable = "on_event", .parameters = "cl_event changed, cl_int state, void *data")
TYPE(MEMORY_CALLBACK, void *, FORM_CALLBACK, .variable = "on_memory_gone", .parameters = "cl_mem gone, void *data")
TYPE(CONTEXT_CALLBACK, void *, FORM_CALLBACK, .variable = "on_context_gone", .parameters = "cl_context gone, void *data")
TYPE(ERROR_CALLBACK, void *, FORM_CALLBACK, .variable = "on_error",
     .parameters = "const char *message, const void *details, size_t size, void *data")
TYPE(PROGRAM_CALLBACK, void *, FORM_CALLBACK, .variable = "on_program", .parameters = "cl_program changed, void *data")
TYPE(FREE_CALLBACK, void *, FORM_CALLBACK, .variable = "on_free",
     .parameters = "cl_command_queue freer, cl_uint count, void **blocks, void *data")
TYPE(NATIVE_KERNEL, void *, FORM_CALLBACK, .variable = "native_kernel", .parameters = "void *arguments")
/* clang-format on */

#undef OBJECT
#undef TYPE
