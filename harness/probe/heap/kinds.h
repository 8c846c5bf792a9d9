/* Chooses the blocks that get a stack. A build allocates a million times, and a stack costs a microsecond, so
 * allocations are first told apart by what costs nothing: their caller, their size and the OpenCL call. */
#ifndef CLLEAK_PROBE_HEAP_KINDS_H
#define CLLEAK_PROBE_HEAP_KINDS_H

#include "probe/context.h"

enum {
    KINDS = 1 << 16,
    /* An array that grows has a new size each time, so larger ones are of one kind. */
    LARGEST_SIZE_OF_A_KIND = 1024,
    /* What the program allocates seldom has its stack from the first time on. */
    STACKS_ON_TRIAL = 64,
    KIND_ALWAYS_GETS_A_STACK = 255,
    KINDS_ONLY_COUNT = 256 /* as highs, which no kind reaches */
};

/* How many stacks each has had on trial, or KIND_ALWAYS_GETS_A_STACK. */
extern _Atomic uint8_t kind_states[KINDS];

static inline uint16_t kind_of(size_t asked_size, const void *caller)
{
    uint64_t size = asked_size < LARGEST_SIZE_OF_A_KIND ? asked_size : LARGEST_SIZE_OF_A_KIND;
    uint64_t key = ((uintptr_t)caller ^ (uintptr_t)current_call << 20 ^ (uint64_t)is_driver_thread << 50) +
                   size * 0x10001;
    return (uint16_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 48);
}

/* Touches the tables, which would otherwise show as growth while they fill. */
void kinds_prepare(void);
/* Gives that kind a stack from now on, unless promotions have stopped. */
void kinds_promote(uint16_t kind);
/* For a suite of tests. Each may load a compiler anew, whose blocks would then rise and fill the table of
 * sites. */
void kinds_stop_promoting(void);
/* Adds up the live blocks that have no stack. A kind gets stacks from now on if this is the `highs`-th sweep
 * in which it holds more than ever. */
void kinds_sweep(unsigned highs);

#endif
