/* Counts what C++ takes from jemalloc, tcmalloc or mimalloc, whose new and delete do not call malloc and
 * free.
 *
 * The probe does not export these operators, since it would then hide those that a plug-in has of its own. It
 * takes the place of the allocator's instead. */
#include <stdint.h>

#include "probe/dynamic_section.h"
#include "probe/heap/malloc.h"
#include "probe/heap/sanitizer.h"

/* Every operator takes at most three words, and ignores those that it does not have. */
typedef void *any_operator(uintptr_t, uintptr_t, uintptr_t);

/* When memory has run out, the real one calls the program's handler, and throws. */
#define NEW(symbol, alignment)                                                                               \
    static void *real_##symbol;                                                                              \
    static void *counted_##symbol(uintptr_t size, uintptr_t second, uintptr_t third)                         \
    {                                                                                                        \
        void *block = heap_allocate(size > 0 ? size : 1, alignment, __builtin_return_address(0));            \
        return block ? block : ((any_operator *)real_##symbol)(size, second, third);                         \
    }

#define EACH_NEW(X, prefix)                                                                                  \
    X(prefix##m, 0)                                                                                          \
    X(prefix##mRKSt9nothrow_t, 0)                                                                            \
    X(prefix##mSt11align_val_t, second)                                                                      \
    X(prefix##mSt11align_val_tRKSt9nothrow_t, second)

EACH_NEW(NEW, _Znw)
EACH_NEW(NEW, _Zna)

#define REPLACE_NEW(symbol, alignment)                                                                       \
    dynamic_replace_in_allocator(#symbol, (void *)counted_##symbol, &real_##symbol);
#define DELETES(prefix)                                                                                      \
    prefix "Pv", prefix "Pvm", prefix "PvRKSt9nothrow_t", prefix "PvSt11align_val_t",                        \
        prefix "PvmSt11align_val_t", prefix "PvSt11align_val_tRKSt9nothrow_t"

__attribute__((constructor)) static void replace_operators(void)
{
    static const char *const deletes[] = {DELETES("_Zdl"), DELETES("_Zda")};
    if (sizeof(size_t) != sizeof(uint64_t) || sanitizer_is_present())
        return;
    EACH_NEW(REPLACE_NEW, _Znw)
    EACH_NEW(REPLACE_NEW, _Zna)
    for (size_t i = 0; i < sizeof deletes / sizeof *deletes; i++)
        dynamic_replace_in_allocator(deletes[i], (void *)heap_free, &(void *){NULL});
}
