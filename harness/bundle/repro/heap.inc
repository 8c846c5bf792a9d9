/* Live heap is counted in front of the allocator, because RSS can hide a leak. */
#include <dlfcn.h>
#include <malloc.h>
static _Atomic long long repro_heap;
#define repro_read() ((double)repro_heap)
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

REPRO_WRAP(void *, malloc, (size_t size), return repro_count(0, next(size)))
REPRO_WRAP(void *, valloc, (size_t size), return repro_count(0, next(size)))
REPRO_WRAP(void *, calloc, (size_t count, size_t size),
           return next ? repro_count(0, next(count, size)) : NULL)
REPRO_WRAP(void *, memalign, (size_t step, size_t size), return repro_count(0, next(step, size)))
REPRO_WRAP(void *, aligned_alloc, (size_t step, size_t size), return repro_count(0, next(step, size)))
REPRO_WRAP(int, posix_memalign, (void **block, size_t step, size_t size),
           int failure = next(block, step, size);
           repro_count(0, failure ? NULL : *block); return failure)
REPRO_WRAP(void *, realloc, (void *block, size_t size), size_t old_size = malloc_usable_size(block);
           block = next(block, size); return repro_count(block || !size ? old_size : 0, block))
REPRO_WRAP(void, free, (void *block), repro_count(malloc_usable_size(block), NULL); if (next) next(block))

/* Valgrind, and allocators that serve C++ new themselves, get past the count. */
static int repro_can_read(void)
{
    void *(*allocate)(size_t) =
        (void *(*)(size_t))dlsym(RTLD_DEFAULT, sizeof(size_t) == 8 ? "_Znwm" : "_Znwj");
    long long before = repro_heap;
    return (allocate ? allocate : (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc"))(1 << 20) &&
           repro_heap - before > 1 << 19;
}
