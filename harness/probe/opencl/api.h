/* The OpenCL functions that the probe stands in front of: one table, from which every wrapper is made.
 *
 * A row is X(detail, return type, name, parameter types...). Parameters are named a1, a2 and so on. */
#ifndef CLLEAK_PROBE_OPENCL_API_H
#define CLLEAK_PROBE_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

#include "probe/opencl/signature.h"
#include "probe/system.h"

typedef void (*context_callback)(const char *, const void *, size_t, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*destructor_callback)(cl_mem, void *);
typedef void (*context_destructor)(cl_context, void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*svm_free_callback)(cl_command_queue, cl_uint, void **, void *);
typedef void (*native_kernel)(void *);
typedef const size_t *extent;

#define WAIT_LIST_AND_EVENT cl_uint, const cl_event *, cl_event *

/* clang-format off */

/* Detail: the type of the object that is returned. */
#define API_CREATORS(X) \
    X(CONTEXT, cl_context, clCreateContext, const cl_context_properties *, cl_uint, const cl_device_id *, \
      context_callback, void *, cl_int *) \
    X(CONTEXT, cl_context, clCreateContextFromType, const cl_context_properties *, cl_device_type, \
      context_callback, void *, cl_int *) \
    X(MEMORY, cl_mem, clCreateSubBuffer, cl_mem, cl_mem_flags, cl_buffer_create_type, const void *, cl_int *) \
    X(MEMORY, cl_mem, clCreateImage, cl_context, cl_mem_flags, const cl_image_format *, const cl_image_desc *, \
      void *, cl_int *) \
    X(MEMORY, cl_mem, clCreateImageWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags, \
      const cl_image_format *, const cl_image_desc *, void *, cl_int *) \
    X(MEMORY, cl_mem, clCreateImage2D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, \
      size_t, void *, cl_int *) \
    X(MEMORY, cl_mem, clCreateImage3D, cl_context, cl_mem_flags, const cl_image_format *, size_t, size_t, \
      size_t, size_t, size_t, void *, cl_int *) \
    X(MEMORY, cl_mem, clCreatePipe, cl_context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *, \
      cl_int *) \
    X(MEMORY, cl_mem, clCreateFromGLBuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *) \
    X(MEMORY, cl_mem, clCreateFromGLRenderbuffer, cl_context, cl_mem_flags, cl_GLuint, cl_int *) \
    X(MEMORY, cl_mem, clCreateFromGLTexture, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int *) \
    X(MEMORY, cl_mem, clCreateFromGLTexture2D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int *) \
    X(MEMORY, cl_mem, clCreateFromGLTexture3D, cl_context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint, cl_int *) \
    X(SAMPLER, cl_sampler, clCreateSampler, cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, cl_int *) \
    X(SAMPLER, cl_sampler, clCreateSamplerWithProperties, cl_context, const cl_sampler_properties *, cl_int *) \
    X(PROGRAM, cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *, \
      cl_int *) \
    X(PROGRAM, cl_program, clCreateProgramWithBinary, cl_context, cl_uint, const cl_device_id *, \
      const size_t *, const unsigned char **, cl_int *, cl_int *) \
    X(PROGRAM, cl_program, clCreateProgramWithBuiltInKernels, cl_context, cl_uint, const cl_device_id *, \
      const char *, cl_int *) \
    X(PROGRAM, cl_program, clCreateProgramWithIL, cl_context, const void *, size_t, cl_int *) \
    X(PROGRAM, cl_program, clLinkProgram, cl_context, cl_uint, const cl_device_id *, const char *, cl_uint, \
      const cl_program *, program_callback, void *, cl_int *) \
    X(KERNEL, cl_kernel, clCreateKernel, cl_program, const char *, cl_int *) \
    X(KERNEL, cl_kernel, clCloneKernel, cl_kernel, cl_int *) \
    X(MEMORY, cl_mem, clCreateFromEGLImageKHR, cl_context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags, \
      const cl_egl_image_properties_khr *, cl_int *) \
    X(EVENT, cl_event, clCreateEventFromEGLSyncKHR, cl_context, CLeglSyncKHR, CLeglDisplayKHR, cl_int *) \
    X(EVENT, cl_event, clCreateEventFromGLsyncKHR, cl_context, cl_GLsync, cl_int *) \
    X(EVENT, cl_event, clCreateUserEvent, cl_context, cl_int *)

/* Detail: the type of the object. */
#define API_RETAINERS(X) \
    X(CONTEXT, cl_int, clRetainContext, cl_context) \
    X(QUEUE, cl_int, clRetainCommandQueue, cl_command_queue) \
    X(MEMORY, cl_int, clRetainMemObject, cl_mem) \
    X(SAMPLER, cl_int, clRetainSampler, cl_sampler) \
    X(PROGRAM, cl_int, clRetainProgram, cl_program) \
    X(KERNEL, cl_int, clRetainKernel, cl_kernel) \
    X(EVENT, cl_int, clRetainEvent, cl_event) \
    X(SUB_DEVICE, cl_int, clRetainDeviceEXT, cl_device_id) \
    X(SUB_DEVICE, cl_int, clRetainDevice, cl_device_id)

#define API_RELEASERS(X) \
    X(CONTEXT, cl_int, clReleaseContext, cl_context) \
    X(QUEUE, cl_int, clReleaseCommandQueue, cl_command_queue) \
    X(MEMORY, cl_int, clReleaseMemObject, cl_mem) \
    X(SAMPLER, cl_int, clReleaseSampler, cl_sampler) \
    X(PROGRAM, cl_int, clReleaseProgram, cl_program) \
    X(KERNEL, cl_int, clReleaseKernel, cl_kernel) \
    X(EVENT, cl_int, clReleaseEvent, cl_event) \
    X(SUB_DEVICE, cl_int, clReleaseDeviceEXT, cl_device_id) \
    X(SUB_DEVICE, cl_int, clReleaseDevice, cl_device_id)

/* Commands that only take a wait list and give an event; the rows leave those three parameters out.
 * Detail: whether the call blocks. */
#define API_COMMANDS(X) \
    X(a3, cl_int, clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *) \
    X(a3, cl_int, clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_bool, size_t, size_t, const void *) \
    X(a3, cl_int, clEnqueueReadBufferRect, cl_command_queue, cl_mem, cl_bool, extent, extent, extent, size_t, \
      size_t, size_t, size_t, void *) \
    X(a3, cl_int, clEnqueueWriteBufferRect, cl_command_queue, cl_mem, cl_bool, extent, extent, extent, size_t, \
      size_t, size_t, size_t, const void *) \
    X(a3, cl_int, clEnqueueReadImage, cl_command_queue, cl_mem, cl_bool, extent, extent, size_t, size_t, void *) \
    X(a3, cl_int, clEnqueueWriteImage, cl_command_queue, cl_mem, cl_bool, extent, extent, size_t, size_t, \
      const void *) \
    X(a2, cl_int, clEnqueueSVMMemcpy, cl_command_queue, cl_bool, void *, const void *, size_t) \
    X(0, cl_int, clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t) \
    X(0, cl_int, clEnqueueCopyBufferRect, cl_command_queue, cl_mem, cl_mem, extent, extent, extent, size_t, \
      size_t, size_t, size_t) \
    X(0, cl_int, clEnqueueFillBuffer, cl_command_queue, cl_mem, const void *, size_t, size_t, size_t) \
    X(0, cl_int, clEnqueueFillImage, cl_command_queue, cl_mem, const void *, extent, extent) \
    X(0, cl_int, clEnqueueCopyImage, cl_command_queue, cl_mem, cl_mem, extent, extent, extent) \
    X(0, cl_int, clEnqueueCopyImageToBuffer, cl_command_queue, cl_mem, cl_mem, extent, extent, size_t) \
    X(0, cl_int, clEnqueueCopyBufferToImage, cl_command_queue, cl_mem, cl_mem, size_t, extent, extent) \
    X(0, cl_int, clEnqueueMigrateMemObjects, cl_command_queue, cl_uint, const cl_mem *, cl_mem_migration_flags) \
    X(0, cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, extent, extent, extent) \
    X(0, cl_int, clEnqueueTask, cl_command_queue, cl_kernel) \
    X(0, cl_int, clEnqueueNativeKernel, cl_command_queue, native_kernel, void *, size_t, cl_uint, \
      const cl_mem *, const void **) \
    X(0, cl_int, clEnqueueMarkerWithWaitList, cl_command_queue) \
    X(0, cl_int, clEnqueueBarrierWithWaitList, cl_command_queue) \
    X(0, cl_int, clEnqueueSVMMemFill, cl_command_queue, void *, const void *, size_t, size_t) \
    X(0, cl_int, clEnqueueSVMMigrateMem, cl_command_queue, cl_uint, const void **, const size_t *, \
      cl_mem_migration_flags) \
    X(0, cl_int, clEnqueueAcquireEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *) \
    X(0, cl_int, clEnqueueReleaseEGLObjectsKHR, cl_command_queue, cl_uint, const cl_mem *) \
    X(0, cl_int, clEnqueueAcquireGLObjects, cl_command_queue, cl_uint, const cl_mem *) \
    X(0, cl_int, clEnqueueReleaseGLObjects, cl_command_queue, cl_uint, const cl_mem *)

/* Functions whose wrappers are written by hand. */
#define API_OTHERS(X) \
    X(, cl_int, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *, cl_uint *) \
    X(, cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id, cl_command_queue_properties, \
      cl_int *) \
    X(, cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id, \
      const cl_queue_properties *, cl_int *) \
    X(, cl_int, clFinish, cl_command_queue) \
    X(, cl_int, clWaitForEvents, cl_uint, const cl_event *) \
    X(, cl_int, clSetUserEventStatus, cl_event, cl_int) \
    X(, cl_int, clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *) \
    X(, cl_int, clSetEventCallback, cl_event, cl_int, event_callback, void *) \
    X(, cl_int, clSetMemObjectDestructorCallback, cl_mem, destructor_callback, void *) \
    X(, cl_mem, clCreateBuffer, cl_context, cl_mem_flags, size_t, void *, cl_int *) \
    X(, cl_mem, clCreateBufferWithProperties, cl_context, const cl_mem_properties *, cl_mem_flags, size_t, \
      void *, cl_int *) \
    X(, cl_int, clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *) \
    X(, cl_int, clCreateSubDevices, cl_device_id, const cl_device_partition_property *, cl_uint, \
      cl_device_id *, cl_uint *) \
    X(, cl_int, clCreateSubDevicesEXT, cl_device_id, const cl_device_partition_property_ext *, cl_uint, \
      cl_device_id *, cl_uint *) \
    X(, void *, clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, cl_uint) \
    X(, cl_int, clEnqueueSVMFree, cl_command_queue, cl_uint, void **, svm_free_callback, void *, \
      WAIT_LIST_AND_EVENT) \
    X(, cl_int, clEnqueueSVMMap, cl_command_queue, cl_bool, cl_map_flags, void *, size_t, \
      WAIT_LIST_AND_EVENT) \
    X(, cl_int, clEnqueueSVMUnmap, cl_command_queue, void *, WAIT_LIST_AND_EVENT) \
    X(, void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t, \
      WAIT_LIST_AND_EVENT, cl_int *) \
    X(, void *, clEnqueueMapImage, cl_command_queue, cl_mem, cl_bool, cl_map_flags, extent, extent, \
      size_t *, size_t *, WAIT_LIST_AND_EVENT, cl_int *) \
    X(, cl_int, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, WAIT_LIST_AND_EVENT) \
    X(, cl_int, clEnqueueMarker, cl_command_queue, cl_event *) \
    X(, cl_int, clEnqueueBarrier, cl_command_queue) \
    X(, cl_int, clEnqueueWaitForEvents, cl_command_queue, cl_uint, const cl_event *) \
    X(, void *, clGetExtensionFunctionAddress, const char *) \
    X(, void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)

/* The same, without a value. */
#define API_PROCEDURES(X) X(, void, clSVMFree, cl_context, void *)

/* Functions that change nothing in the ledger. They are here so that what they allocate gets their name. */
#define API_BYSTANDERS(X) \
    X(, cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *) \
    X(, cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, program_callback, void *) \
    X(, cl_int, clCompileProgram, cl_program, cl_uint, const cl_device_id *, const char *, cl_uint, \
      const cl_program *, const char **, program_callback, void *) \
    X(, cl_int, clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *) \
    X(, cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info, size_t, void *, size_t *) \
    X(, cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *) \
    X(, cl_int, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *) \
    X(, cl_int, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *) \
    X(, cl_int, clSetContextDestructorCallback, cl_context, context_destructor, void *) \
    X(, cl_int, clSetProgramSpecializationConstant, cl_program, cl_uint, size_t, const void *) \
    X(, cl_int, clGetKernelArgInfo, cl_kernel, cl_uint, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *, size_t *) \
    X(, cl_int, clGetImageInfo, cl_mem, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetMemObjectInfo, cl_mem, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetKernelInfo, cl_kernel, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetPlatformInfo, cl_platform_id, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetDeviceInfo, cl_device_id, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetContextInfo, cl_context, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetCommandQueueInfo, cl_command_queue, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, cl_uint, size_t, void *, size_t *) \
    X(, cl_int, clFlush, cl_command_queue)

/* Functions that a program looks up by name, and whose calls pass by the loader and its layers. A row is
 * X(effect, type of object, name, parameters), with one letter for each parameter:
 *   q queue    Q queues   b blocking   n w e  length of the wait list, that list, and the event
 *   h handle   A handles  c count of Q or A   s size   p a queue's properties   k callback   . any other */
#define API_EXTENSIONS(X) \
    X(CREATES, COMMAND_BUFFER, clCreateCommandBufferKHR, "cQ..") \
    X(CREATES, COMMAND_BUFFER, clRemapCommandBufferKHR, "..cQ....") \
    X(RETAINS, COMMAND_BUFFER, clRetainCommandBufferKHR, "h") \
    X(RELEASES, COMMAND_BUFFER, clReleaseCommandBufferKHR, "h") \
    X(ENQUEUES, COMMAND_BUFFER, clEnqueueCommandBufferKHR, "cQhnwe") \
    X(CREATES, SEMAPHORE, clCreateSemaphoreWithPropertiesKHR, "...") \
    X(RETAINS, SEMAPHORE, clRetainSemaphoreKHR, "h") \
    X(RELEASES, SEMAPHORE, clReleaseSemaphoreKHR, "h") \
    X(CREATES, ACCELERATOR, clCreateAcceleratorINTEL, ".....") \
    X(RETAINS, ACCELERATOR, clRetainAcceleratorINTEL, "h") \
    X(RELEASES, ACCELERATOR, clReleaseAcceleratorINTEL, "h") \
    X(CREATES, PROGRAM, clCreateProgramWithILKHR, "....") \
    X(CREATES, QUEUE, clCreateCommandQueueWithPropertiesKHR, "..p.") \
    X(CREATES, MEMORY, clImportMemoryARM, "....s.") \
    X(CREATES, MEMORY, clCreateBufferWithPropertiesINTEL, "...s..") \
    X(CREATES, MEMORY, clCreateFromVA_APIMediaSurfaceINTEL, ".....") \
    X(CREATES, SVM_BLOCK, clHostMemAllocINTEL, "..s..") \
    X(CREATES, SVM_BLOCK, clDeviceMemAllocINTEL, "...s..") \
    X(CREATES, SVM_BLOCK, clSharedMemAllocINTEL, "...s..") \
    X(RELEASES, SVM_BLOCK, clMemFreeINTEL, ".h") \
    X(RELEASES, SVM_BLOCK, clMemBlockingFreeINTEL, ".h") \
    X(CREATES, SVM_BLOCK, clSVMAllocWithPropertiesKHR, "...s.") \
    X(RELEASES, SVM_BLOCK, clSVMFreeWithPropertiesKHR, "...h") \
    X(CREATES, SVM_BLOCK, clSVMAllocARM, "..s.") \
    X(FREES, SVM_BLOCK, clSVMFreeARM, ".h") \
    X(ENQUEUES_FREE, SVM_BLOCK, clEnqueueSVMFreeARM, "qcAk.nwe") \
    X(MAPS, MAP, clEnqueueSVMMapARM, "qb.hsnwe") \
    X(RELEASES, MAP, clEnqueueSVMUnmapARM, "qhnwe") \
    X(ENQUEUES, EVENT, clEnqueueSVMMemcpyARM, "qb...nwe") \
    X(ENQUEUES, EVENT, clEnqueueSVMMemFillARM, "q....nwe") \
    X(ENQUEUES, EVENT, clEnqueueMemFillINTEL, "q....nwe") \
    X(ENQUEUES, EVENT, clEnqueueMemcpyINTEL, "qb...nwe") \
    X(ENQUEUES, EVENT, clEnqueueMemAdviseINTEL, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueMigrateMemINTEL, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueMemsetINTEL, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueReadHostPipeINTEL, "q..b..nwe") \
    X(ENQUEUES, EVENT, clEnqueueWriteHostPipeINTEL, "q..b..nwe") \
    X(ENQUEUES, EVENT, clEnqueueAcquireVA_APIMediaSurfacesINTEL, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueReleaseVA_APIMediaSurfacesINTEL, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueMigrateMemObjectEXT, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueAcquireGrallocObjectsIMG, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueReleaseGrallocObjectsIMG, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueGenerateMipmapIMG, "q.....nwe") \
    X(ENQUEUES, EVENT, clEnqueueAcquireExternalMemObjectsKHR, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueReleaseExternalMemObjectsKHR, "q..nwe") \
    X(ENQUEUES, EVENT, clEnqueueWaitSemaphoresKHR, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueSignalSemaphoresKHR, "q...nwe") \
    X(ENQUEUES, EVENT, clEnqueueSVMMemcpyRectPOCL, "qb.........nwe") \
    X(ENQUEUES, EVENT, clEnqueueSVMMemFillRectPOCL, "q........nwe") \
    X(PASSES, EVENT, clFinalizeCommandBufferKHR, "") \
    X(PASSES, EVENT, clCommandBarrierWithWaitListKHR, "") \
    X(PASSES, EVENT, clCommandCopyBufferKHR, "") \
    X(PASSES, EVENT, clCommandCopyBufferRectKHR, "") \
    X(PASSES, EVENT, clCommandCopyBufferToImageKHR, "") \
    X(PASSES, EVENT, clCommandCopyImageKHR, "") \
    X(PASSES, EVENT, clCommandCopyImageToBufferKHR, "") \
    X(PASSES, EVENT, clCommandFillBufferKHR, "") \
    X(PASSES, EVENT, clCommandFillImageKHR, "") \
    X(PASSES, EVENT, clCommandNDRangeKernelKHR, "") \
    X(PASSES, EVENT, clCommandSVMMemcpyKHR, "") \
    X(PASSES, EVENT, clCommandSVMMemFillKHR, "") \
    X(PASSES, EVENT, clCommandSVMMemcpyPOCL, "") \
    X(PASSES, EVENT, clCommandSVMMemcpyRectPOCL, "") \
    X(PASSES, EVENT, clCommandSVMMemfillPOCL, "") \
    X(PASSES, EVENT, clCommandSVMMemfillRectPOCL, "") \
    X(PASSES, EVENT, clCommandReadBufferPOCL, "") \
    X(PASSES, EVENT, clCommandReadBufferRectPOCL, "") \
    X(PASSES, EVENT, clCommandReadImagePOCL, "") \
    X(PASSES, EVENT, clCommandWriteBufferPOCL, "") \
    X(PASSES, EVENT, clCommandWriteBufferRectPOCL, "") \
    X(PASSES, EVENT, clCommandWriteImagePOCL, "") \
    X(PASSES, EVENT, clUpdateMutableCommandsKHR, "") \
    X(PASSES, EVENT, clReImportSemaphoreSyncFdKHR, "") \
    X(PASSES, EVENT, clTerminateContextKHR, "") \
    X(PASSES, EVENT, clCancelCommandsIMG, "") \
    X(PASSES, EVENT, clSetKernelArgMemPointerINTEL, "") \
    X(PASSES, EVENT, clSetKernelArgSVMPointerARM, "")

/* clang-format on */

#define API_FUNCTIONS(X, COMMAND, PROCEDURE)                                                                 \
    API_CREATORS(X)                                                                                          \
    API_RETAINERS(X)                                                                                         \
    API_RELEASERS(X) API_COMMANDS(COMMAND) API_OTHERS(X) API_PROCEDURES(PROCEDURE) API_BYSTANDERS(X)

#define API_POINTER(detail, result, name, ...) result (*name)(__VA_ARGS__);
#define API_COMMAND_POINTER(...) API_POINTER(__VA_ARGS__, WAIT_LIST_AND_EVENT)
struct api {
    API_FUNCTIONS(API_POINTER, API_COMMAND_POINTER, API_POINTER)
};

#define API_CALL(detail, result, name, ...) CALL_##name,
enum call {
    API_FUNCTIONS(API_CALL, API_CALL, API_CALL) API_EXTENSIONS(API_CALL) CALL_COUNT
};

enum {
    /* The calls before this one are the members of `struct api`, in their order. */
    FIRST_EXTENSION_CALL = sizeof(struct api) / sizeof(void *)
};

extern const char *const call_names[CALL_COUNT];

/* The wrappers, which keep the ledger and call `api_below`. */
extern const struct api api_tracked;
/* The functions that this thread's call is meant for. */
extern PROBE_THREAD_LOCAL const struct api *api_below;

#endif
