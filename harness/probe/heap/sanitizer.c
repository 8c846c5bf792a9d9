#include "probe/heap/sanitizer.h"

#include <stdlib.h>

#include "probe/heap/blocks.h"
#include "probe/heap/tallies.h"

/* Each is NULL without the sanitizer. */
#define OF_SANITIZER(symbol) __asm__(#symbol) __attribute__((weak, visibility("default")))
void start_sanitizer(void) OF_SANITIZER(__asan_init);
int install_hooks(void (*after_allocating)(const volatile void *, size_t),
                  void (*before_freeing)(const volatile void *))
    OF_SANITIZER(__sanitizer_install_malloc_and_free_hooks);
int owns_block(const volatile void *block) OF_SANITIZER(__sanitizer_get_ownership);
size_t size_of_block(const volatile void *block) OF_SANITIZER(__sanitizer_get_allocated_size);
void get_shadow_mapping(size_t *scale, size_t *offset) OF_SANITIZER(__asan_get_shadow_mapping);
int is_poisoned(const volatile void *address) OF_SANITIZER(__asan_address_is_poisoned);
int has_reported_an_error(void) OF_SANITIZER(__asan_report_present);
void set_death_callback(void (*callback)(void)) OF_SANITIZER(__sanitizer_set_death_callback);

static void (*report_leak_check)(void);

bool sanitizer_is_present(void)
{
    return start_sanitizer && install_hooks;
}

/* As the map of blocks has it. The sanitizer takes 0 bytes for 1. */
static size_t rounded(size_t size)
{
    return (size + (size == 0) + BLOCK_SIZE_UNIT - 1) / BLOCK_SIZE_UNIT * BLOCK_SIZE_UNIT;
}

static void count_allocated(const volatile void *block, size_t size)
{
    tally_allocated(rounded(size));
    if (blocks_are_followed)
        blocks_allocated((void *)block, size, rounded(size), NULL, (union block_entry){0});
}

/* A wrong pointer is left for the sanitizer to report. */
static void count_freed(const volatile void *block)
{
    if (!owns_block(block))
        return;
    if (blocks_are_followed)
        blocks_freed(blocks_detach((void *)block));
    tally_freed(rounded(size_of_block(block)));
}

struct address_range sanitizer_shadow(void)
{
    extern void *start_of_first_stack __asm__("__libc_stack_end");
    size_t scale = 0;
    size_t offset = 0;
    if (!sanitizer_is_present())
        return (struct address_range){0};
    get_shadow_mapping(&scale, &offset);
    uintptr_t highest_address = UINTPTR_MAX >> __builtin_clzl((uintptr_t)start_of_first_stack);
    return (struct address_range){offset, offset + (highest_address >> scale) + 1};
}

bool sanitizer_forbids(uintptr_t address)
{
    return is_poisoned && address && is_poisoned((const void *)address);
}

static void note_death(void)
{
    if (!has_reported_an_error())
        report_leak_check();
}

/* The sanitizer checks for leaks after this. The program may have had a callback of its own until now. */
static void await_leak_check(void)
{
    set_death_callback(note_death);
}

void sanitizer_report_leak_check_to(void (*report)(void))
{
    report_leak_check = report;
    if (sanitizer_is_present())
        atexit(await_leak_check);
}

/* Before the probe's other constructors, which prove that it sees the heap. */
__attribute__((constructor(101))) static void start_counting(void)
{
    if (!sanitizer_is_present())
        return;
    blocks_note_unseen();
    install_hooks(count_allocated, count_freed);
}
