/* Stands in front of C++'s new and delete. The C++ library's own call malloc, and are only told apart by
 * their callers here. Those of jemalloc, tcmalloc and mimalloc do not, and are replaced.
 *
 * Each ends in a tail call, since a frame of the probe's in a stack stands for the OpenCL call. */
#include <stdatomic.h>
#include <stdlib.h>

#include "probe/dynamic_section.h"
#include "probe/heap/malloc.h"

struct operator_function {
    const char *name;
    void *_Atomic next; /* NULL in a process that has no C++ library */
    atomic_bool is_replaced, is_known;
};

/* Every operator takes at most three words, and ignores those that it does not have. */
typedef void *any_operator(uintptr_t, uintptr_t, uintptr_t);

/* Without the dynamic linker, whose lock may be held by a thread that waits for this one. */
__attribute__((cold, noinline)) static void look_up(struct operator_function *function)
{
    function->next = dynamic_next_lasting_function(function->name);
    function->is_replaced = !function->next || heap_is_allocators_code(function->next);
    function->is_known = true;
}

static inline bool is_replaced(struct operator_function *function)
{
    if (!function->is_known)
        look_up(function);
    return function->is_replaced;
}

/* When memory has run out, the real one calls the program's handler, and throws. */
__attribute__((noinline)) static void *replace_new(struct operator_function *function, size_t size,
                                                   uintptr_t second, uintptr_t third, size_t alignment)
{
    void *block = heap_allocate(size > 0 ? size : 1, alignment);
    if (block)
        return block;
    any_operator *real = function->next ? function->next : dynamic_next_function(function->name);
    if (!real)
        abort();
    return real(size, second, third);
}

#define DECLARE(result, symbol)                                                                              \
    static struct operator_function function_##symbol = {.name = #symbol};                                   \
    PROBE_EXPORT result operator_##symbol(uintptr_t first, uintptr_t second,                                 \
                                          uintptr_t third) __asm__(#symbol);                                 \
    PROBE_EXPORT result operator_##symbol(uintptr_t first, uintptr_t second, uintptr_t third)

/* One operator may call another, so the outermost caller stays. */
#define NEW(symbol, alignment)                                                                               \
    DECLARE(void *, symbol)                                                                                  \
    {                                                                                                        \
        heap_caller = heap_caller ? heap_caller : __builtin_return_address(0);                               \
        if (is_replaced(&function_##symbol))                                                                 \
            return replace_new(&function_##symbol, first, second, third, alignment);                         \
        return ((any_operator *)function_##symbol.next)(first, second, third);                               \
    }

#define DELETE(symbol)                                                                                       \
    DECLARE(void, symbol)                                                                                    \
    {                                                                                                        \
        if (is_replaced(&function_##symbol))                                                                 \
            heap_free((void *)first);                                                                        \
        else                                                                                                 \
            ((any_operator *)function_##symbol.next)(first, second, third);                                  \
    }

#if SIZE_MAX == UINT64_MAX
#define OPERATORS(new, delete)                                                                               \
    NEW(new##m, 0)                                                                                           \
    NEW(new##mRKSt9nothrow_t, 0)                                                                             \
    NEW(new##mSt11align_val_t, second)                                                                       \
    NEW(new##mSt11align_val_tRKSt9nothrow_t, second)                                                         \
    DELETE(delete##Pv)                                                                                       \
    DELETE(delete##Pvm)                                                                                      \
    DELETE(delete##PvRKSt9nothrow_t)                                                                         \
    DELETE(delete##PvSt11align_val_t)                                                                        \
    DELETE(delete##PvmSt11align_val_t)                                                                       \
    DELETE(delete##PvSt11align_val_tRKSt9nothrow_t)

OPERATORS(_Znw, _Zdl)
OPERATORS(_Zna, _Zda)
#endif
