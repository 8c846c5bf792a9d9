/* Stands before mmap, and sets itself up in the first call, as Mesa's stand-ins for a card do. It allocates
 * before it knows the real function. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/types.h>

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);

__attribute__((visibility("default"))) void *mmap(void *address, size_t size, int protection, int flags,
                                                  int fd, off_t offset)
{
    static volatile bool has_begun;
    static void *volatile table;
    static void *volatile next;
    if (!has_begun) {
        has_begun = true;
        table = malloc(1 << 20);
        next = dlsym(RTLD_NEXT, "mmap");
    }
    (void)table;
    return ((__typeof__(mmap) *)next)(address, size, protection, flags, fd, offset);
}
