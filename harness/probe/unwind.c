#include "probe/unwind.h"

#include <pthread.h>
#include <unwind.h>

#include "probe/side_stack.h"
#include "probe/system.h"
#include "probe/table.h"

enum {
    STACKS_AT_ONE_DEPTH = 24,
    MOST_KNOWN_STACKS = 2047
};

/* Where each return address lay, in words above the base. */
struct known_stack {
    uintptr_t key;
    struct native_stack stack;
    uint32_t slots[TRACE_MOST_FRAMES];
};

struct unwinding {
    struct known_stack found;
    const uintptr_t *base;
    bool has_slots;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table known_stacks = {.record_size = sizeof(struct known_stack)};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    struct unwinding *unwinding = data;
    struct native_stack *stack = &unwinding->found.stack;
    uintptr_t return_address = _Unwind_GetIP(context);
    const uintptr_t *slot = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
    if (!return_address)
        return _URC_END_OF_STACK;
    if (stack->depth == 0 &&
        (slot < unwinding->base || side_stack_contains(slot) != side_stack_contains(unwinding->base)))
        return _URC_NO_REASON;
    /* Not after a signal's frame, nor where calls leave their return address in a register. */
    unwinding->has_slots =
        unwinding->has_slots && (size_t)(slot - unwinding->base) < UINT32_MAX && *slot == return_address;
    unwinding->found.slots[stack->depth] = (uint32_t)(slot - unwinding->base);
    stack->frames[stack->depth++] = return_address - 1; /* within the call, for the right line */
    return stack->depth < TRACE_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* From the innermost frame on, so that each match vouches for the place of the next. */
__attribute__((no_sanitize("address", "thread"))) static bool is_here(const struct known_stack *known,
                                                                      const uintptr_t *base)
{
    for (uint32_t i = 0; i < known->stack.depth; i++)
        if (base[known->slots[i]] - 1 != known->stack.frames[i])
            return false;
    return true;
}

/* The linker gives these their names. */
extern const char start_of_probe[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char end_of_probes_code[] __asm__("_etext") __attribute__((visibility("hidden")));

static void shorten(struct native_stack *stack)
{
    uint32_t frame = 0;
    while (frame < stack->depth && stack->frames[frame] >= (uintptr_t)start_of_probe &&
           stack->frames[frame] < (uintptr_t)end_of_probes_code)
        frame++;
    uint32_t kept = 0;
    stack->hash = 0;
    for (; frame < stack->depth; frame++) {
        uint32_t earlier = 0;
        while (earlier < kept && stack->frames[earlier] != stack->frames[frame])
            earlier++;
        if (earlier == kept) {
            stack->frames[kept++] = stack->frames[frame];
            stack->hash = hash_mix(stack->hash, stack->frames[frame]);
        }
    }
    stack->depth = kept;
}

static void remember(const struct known_stack *found)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (known_stacks.count >= MOST_KNOWN_STACKS)
        table_clear(&known_stacks);
    struct known_stack *known = table_insert(&known_stacks, found->key);
    if (known)
        *known = *found;
    pthread_mutex_unlock(&lock);
}

static uintptr_t key_of(struct stack_start start, uintptr_t number)
{
    return (hash_mix((uintptr_t)start.base, start.hint) | 1) + 2 * number;
}

/* For a caller that holds the lock. `others` counts the stacks with the same start that were not it. */
static const struct known_stack *find_known(struct stack_start start, uintptr_t *others)
{
    const struct known_stack *known;
    *others = 0;
    while ((known = table_find(&known_stacks, key_of(start, *others))) && !is_here(known, start.base))
        ++*others;
    return known;
}

bool unwind_recognise(struct stack_start start, uint64_t *hash)
{
    uintptr_t others;
    pthread_mutex_lock(&lock);
    const struct known_stack *known = find_known(start, &others);
    *hash = known ? known->stack.hash : 0;
    pthread_mutex_unlock(&lock);
    return known != NULL;
}

void unwind(struct stack_start start, struct native_stack *stack)
{
    uintptr_t others = 0;
    bool has_lock = pthread_mutex_trylock(&lock) == 0;
    const struct known_stack *known = has_lock ? find_known(start, &others) : NULL;
    if (known)
        *stack = known->stack;
    if (has_lock)
        pthread_mutex_unlock(&lock);
    if (known) {
        shorten(stack);
        return;
    }

    struct unwinding unwinding = {.base = start.base, .has_slots = true};
    _Unwind_Backtrace(add_frame, &unwinding);
    *stack = unwinding.found.stack;
    shorten(stack);
    unwinding.found.stack.hash = stack->hash;
    unwinding.found.key =
        key_of(start, others < STACKS_AT_ONE_DEPTH ? others : stack->hash % STACKS_AT_ONE_DEPTH);
    if (has_lock && unwinding.has_slots && unwinding.found.stack.depth > 0)
        remember(&unwinding.found);
}

static _Unwind_Reason_Code note_outermost(struct _Unwind_Context *context, void *outermost)
{
    *(uintptr_t *)outermost = _Unwind_GetCFA(context);
    return _URC_NO_REASON;
}

bool unwind_reaches_start_of_process(void)
{
    enum {
        SIZE_OF_FIRST_FRAME = 64
    };
    extern void *start_of_first_stack __asm__("__libc_stack_end");
    uintptr_t outermost = 0;
    _Unwind_Backtrace(note_outermost, &outermost);
    return outermost - ((uintptr_t)start_of_first_stack - SIZE_OF_FIRST_FRAME) <=
           (uintptr_t)2 * SIZE_OF_FIRST_FRAME;
}

void unwind_forget(void)
{
    pthread_mutex_init(&lock, NULL);
    known_stacks = (struct table){.record_size = known_stacks.record_size};
}
