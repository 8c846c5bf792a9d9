#include <clleak/case.h>
#include <fcntl.h>
#include <linux/dma-heap.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Spelt out, because headers differ in whether they declare the extension. */
enum {
    HANDLE_DMA_BUF = 0x2067
};
typedef cl_int command(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *, cl_event *);
static command *enqueue_acquire;
static command *enqueue_release;
static int heap;

static void setup(const struct clleak_env *env)
{
    /* OpenCL exports no memory, so it comes from the kernel. */
    heap = open("/dev/dma_heap/system", O_RDONLY | O_CLOEXEC);
    if (heap < 0)
        clleak_skip("needs to read /dev/dma_heap/system");
    clleak_look_up(env, "clEnqueueAcquireExternalMemObjectsKHR", &enqueue_acquire);
    clleak_look_up(env, "clEnqueueReleaseExternalMemObjectsKHR", &enqueue_release);
}

static void cycle(const struct clleak_env *env)
{
    struct dma_heap_allocation_data memory = {.len = (unsigned)getpagesize(), .fd_flags = O_RDWR | O_CLOEXEC};
    EXPECT(ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &memory) == 0);
    cl_int status;
    /* From here on the fd is the driver's to close. */
    cl_mem buffer =
        clCreateBufferWithProperties(env->context, (cl_mem_properties[]){HANDLE_DMA_BUF, memory.fd, 0},
                                     CL_MEM_READ_WRITE, memory.len, NULL, &status);
    CHECK(status);
    CHECK(enqueue_acquire(env->queue, 1, &buffer, 0, NULL, NULL));
    clleak_write_buffer(env->queue, buffer, env->cycle);
    EXPECT_BUFFER(env->queue, buffer, env->cycle);
    CHECK(enqueue_release(env->queue, 1, &buffer, 0, NULL, NULL));
    CHECK(clFinish(env->queue));
    CHECK(clReleaseMemObject(buffer));
}

static void teardown(const struct clleak_env *env)
{
    close(heap);
}

CLLEAK_CASE(.summary = "A buffer that is imported from a dma-buf is freed, and its fd is closed.",
            .needs = CLLEAK_OPENCL_3_0, .extension = "cl_khr_external_memory_dma_buf", .setup = setup,
            .cycle = cycle, .teardown = teardown);
