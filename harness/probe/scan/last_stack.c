#include "probe/scan/last_stack.h"

#include <pthread.h>

#include "probe/context.h"
#include "probe/heap/sanitizer.h"

enum {
    /* Of a deeper stack, the middle is left out. It is mostly an array. */
    MOST_WORDS = 4096,
    /* From further away, the caller is another thread, or a coroutine with a stack of its own. */
    LARGEST_STACK = 8 << 20,
    WORDS_TO_WIPE = 512,
    /* glibc gives back the pages further down. */
    WORDS_THAT_A_THREAD_LEAVES = 3072
};

static uintptr_t *words;
static size_t count;

/* Word by word, since a sanitizer's memcpy would refuse to read between the variables. */
__attribute__((noinline)) static void copy_from_here(void)
{
    extern void *start_of_first_stack __asm__("__libc_stack_end");
    const volatile uintptr_t *inner = __builtin_frame_address(0);
    size_t depth = ((uintptr_t)start_of_first_stack - (uintptr_t)inner) / sizeof *inner;
    if (depth > LARGEST_STACK / sizeof *inner ||
        !(words || (words = own_memory_take(MOST_WORDS * sizeof *words))))
        return;
    count = depth < MOST_WORDS ? depth : MOST_WORDS;
    bool has_sanitizer = sanitizer_is_present();
    for (size_t i = 0; i < count; i++) {
        const volatile uintptr_t *word = &inner[i < MOST_WORDS / 2 ? i : i + depth - count];
        words[i] = has_sanitizer && sanitizer_forbids((uintptr_t)word) ? 0 : *word;
    }
}

void last_stack_save(void)
{
    /* Puts the registers that hold the program's values on its stack. */
    __builtin_unwind_init();
    copy_from_here();
    __asm__ volatile("" ::: "memory"); /* a tail call would take them off again */
}

void last_stack_wipe_below(void)
{
    volatile uintptr_t below[WORDS_TO_WIPE];
    for (size_t i = 0; i < WORDS_TO_WIPE; i++)
        below[i] = 0;
    (void)below;
}

__attribute__((noinline)) static void wipe_what_thread_leaves(void)
{
    volatile uintptr_t below[WORDS_THAT_A_THREAD_LEAVES];
    for (size_t i = 0; i < WORDS_THAT_A_THREAD_LEAVES; i++)
        below[i] = 0;
    (void)below;
}

void last_stack_wipe_thread(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    inside_probe = true;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    inside_probe = false;
    if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest < size &&
        size >= 4 * sizeof(uintptr_t) * WORDS_THAT_A_THREAD_LEAVES)
        wipe_what_thread_leaves();
}

void last_stack_forget(void)
{
    count = 0;
}

void last_stack_walk(void (*action)(void *context, uintptr_t word), void *context)
{
    for (size_t i = 0; i < count; i++)
        action(context, words[i]);
}
