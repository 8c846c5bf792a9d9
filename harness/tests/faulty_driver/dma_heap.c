/* Preloaded, it stands in for the kernel's /dev/dma_heap/system, and hands out fds of empty files. */
#include <linux/dma-heap.h>
#include <linux/fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int open(const char *path, int flags, int mode);
int ioctl(int fd, unsigned long request, void *argument);

__attribute__((visibility("default"))) int open(const char *path, int flags, int mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, strcmp(path, "/dev/dma_heap/system") == 0 ? "/dev/null" : path,
                        flags, mode);
}

__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, void *argument)
{
    if (request != DMA_HEAP_IOCTL_ALLOC)
        return (int)syscall(SYS_ioctl, fd, request, argument);
    int memory = memfd_create("dma-buf", MFD_CLOEXEC);
    ((struct dma_heap_allocation_data *)argument)->fd = (unsigned)memory;
    return memory < 0 ? -1 : 0;
}
