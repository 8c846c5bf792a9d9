/* The calling thread's return addresses. A stack that was seen before is recognised without unwinding it. */
#ifndef CLLEAK_PROBE_UNWIND_H
#define CLLEAK_PROBE_UNWIND_H

#include <stdbool.h>

#include "wire/trace.h"

struct native_stack {
    uint64_t hash;
    uint32_t depth;
    uint64_t frames[TRACE_MOST_FRAMES];
};

struct stack_start {
    const uintptr_t *base; /* the frame address of the innermost function, which is left out */
    uintptr_t hint;        /* anything that is the same whenever the stack is */
};

/* Gives the hash of a stack that was seen before, and needs almost no stack itself. */
bool unwind_recognise(struct stack_start start, uint64_t *hash);
/* Needs several KiB, and may be called on a side stack. The stack starts outside the probe, and has a call
 * that recursion repeats only once. */
void unwind(struct stack_start start, struct native_stack *stack);
/* True only in the first thread, and not in a coroutine. */
bool unwind_reaches_start_of_process(void);
void unwind_forget(void);

#endif
