/* Live heap is counted in front of the allocator, because RSS can hide a leak. */
#include <dlfcn.h>
#include <malloc.h>
static _Atomic long long repro_heap;
/* An older dlsym asks for memory itself, and does without. */
#define REPRO_WRAP(type, name, parameters, ...)                                                              \
    type name parameters                                                                                     \
    {                                                                                                        \
        static __typeof__(name) *next;                                                                       \
        static _Thread_local volatile int is_looking;                                                        \
        if (!next && !is_looking++)                                                                          \
            *(void **)&next = dlsym(RTLD_NEXT, #name);                                                       \
        __VA_ARGS__;                                                                                         \
    }

static void *repro_count(size_t old_size, void *block)
{
    repro_heap += (long long)malloc_usable_size(block) - (long long)old_size;
    return block;
}

REPRO_WRAP(void *, malloc, (size_t size), return repro_fails() ? NULL : repro_count(0, next(size)))
REPRO_WRAP(void *, valloc, (size_t size), return repro_fails() ? NULL : repro_count(0, next(size)))
REPRO_WRAP(void *, calloc, (size_t count, size_t size),
           return next && !repro_fails() ? repro_count(0, next(count, size)) : NULL)
REPRO_WRAP(void *, memalign, (size_t step, size_t size),
           return repro_fails() ? NULL : repro_count(0, next(step, size)))
REPRO_WRAP(void *, aligned_alloc, (size_t step, size_t size),
           return repro_fails() ? NULL : repro_count(0, next(step, size)))
REPRO_WRAP(int, posix_memalign, (void **block, size_t step, size_t size),
           int failure = repro_fails() ? 12 /* ENOMEM */ : next(block, step, size);
           repro_count(0, failure ? NULL : *block); return failure)
REPRO_WRAP(void *, realloc, (void *block, size_t size), if (size && repro_fails()) return NULL;
           size_t old_size = malloc_usable_size(block); block = next(block, size);
           return repro_count(block || !size ? old_size : 0, block))
REPRO_WRAP(void, free, (void *block), repro_count(malloc_usable_size(block), NULL); if (next) next(block))
