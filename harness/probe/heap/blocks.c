#include "probe/heap/blocks.h"

#include <errno.h>
#include <sys/syscall.h>

#include "probe/heap/kinds.h"
#include "probe/sites.h"

enum {
    /* Filling so much takes longer than a stack does. */
    SIZE_THAT_PAYS_FOR_A_STACK = 64 << 10,
    /* A site that gets higher in so many visits ends its kind's trial. */
    PEAKS_THAT_END_A_TRIAL = 3
};

atomic_bool blocks_are_followed = true;
PROBE_THREAD_LOCAL unsigned blocks_to_follow_in_call;
static atomic_bool has_unseen_blocks, is_frozen, follows_programs;
static _Atomic enum block_stacks wanted_stacks;
static _Atomic int moves;
static void (*serve_request)(void);
static _Atomic uint32_t no_request;
static _Atomic(_Atomic uint32_t *) request = &no_request;

__attribute__((cold, noinline)) static void wait_for_thaw(void)
{
    /* The scan reads this thread's stack, and cannot read its registers. */
    __builtin_unwind_init();
    int callers_errno = errno;
    /* The kernel's own call, since malloc must not become a point at which a thread can be cancelled. */
    while (is_frozen && !inside_probe)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 200000}, NULL);
    errno = callers_errno;
}

static inline void wait_if_frozen(void)
{
    if (atomic_load_explicit(&is_frozen, memory_order_relaxed))
        wait_for_thaw();
}

static union block_entry with_stack(union block_entry entry, const void *caller, enum stack_reason reason)
{
    _Atomic uint8_t *state = &kind_states[entry.index];
    uint8_t stacks = *state;
    if (stacks < STACKS_ON_TRIAL && reason != STACK_FOR_A_TEST)
        atomic_compare_exchange_strong(state, &stacks, (uint8_t)(stacks + 1));
    inside_probe = true;
    struct site_use use = site_of_block(caller, block_entry_size(entry), reason);
    inside_probe = false;
    if (use.peaks >= PEAKS_THAT_END_A_TRIAL && reason != STACK_FOR_A_TEST)
        kinds_promote(entry.index);
    if (use.site) {
        entry.has_site = true;
        entry.index = (uint16_t)use.site;
        entry.visit = (uint16_t)use.visit;
    }
    return entry;
}

static inline bool is_for_a_test(enum owner owner)
{
    return owner == OWNER_PROGRAM ? atomic_load_explicit(&follows_programs, memory_order_relaxed)
                                  : owner == OWNER_CALL && blocks_to_follow_in_call > 0;
}

static void store(void *block, union block_entry entry)
{
    block_slot *slot = block_map_find((uintptr_t)block);
    slot = slot ? slot : block_map_extend((uintptr_t)block);
    if (!slot) {
        has_unseen_blocks = true;
        sites_note_overflow();
        blocks_freed(entry);
        return;
    }
    /* Any block that is still there was freed behind the probe's back. */
    blocks_freed((union block_entry){atomic_load_explicit(slot, memory_order_relaxed)});
    atomic_store_explicit(slot, entry.bits, memory_order_relaxed);
}

static inline bool is_requested(void)
{
    return atomic_load_explicit(atomic_load_explicit(&request, memory_order_relaxed), memory_order_relaxed);
}

__attribute__((noinline)) static void take_closer_look(void *block, union block_entry entry,
                                                       size_t asked_size, const void *caller,
                                                       union block_entry before)
{
    uint8_t stacks = kind_states[entry.index];
    enum block_stacks wanted = wanted_stacks;
    bool is_due = stacks == KIND_ALWAYS_GETS_A_STACK || before.has_site || wanted == STACKS_FOR_ALL ||
                  (wanted == STACKS_FOR_LARGER_BLOCKS_TOO && asked_size >= LARGEST_SIZE_OF_A_KIND);
    bool is_on_trial =
        wanted == STACKS_ON_TRIAL_TOO && (asked_size >= SIZE_THAT_PAYS_FOR_A_STACK ||
                                          (stacks < STACKS_ON_TRIAL && entry.owner == OWNER_PROGRAM));
    bool is_of_test = !inside_probe && is_for_a_test(entry.owner);
    blocks_to_follow_in_call -= is_of_test && entry.owner == OWNER_CALL;
    enum stack_reason reason = is_of_test ? STACK_FOR_A_TEST
                               : is_due   ? STACK_OF_A_RISING_KIND
                                          : STACK_ON_TRIAL;
    store(block,
          (is_of_test || is_due || is_on_trial) && !inside_probe ? with_stack(entry, caller, reason) : entry);
    if (before.bits)
        return;
    wait_if_frozen();
    if (is_requested() && entry.owner == OWNER_PROGRAM && !inside_probe)
        serve_request();
}

void blocks_allocated(void *block, size_t asked_size, size_t usable_size, const void *caller,
                      union block_entry before)
{
    union block_entry entry =
        block_entry_of((uintptr_t)block, usable_size, kind_of(asked_size, caller), current_owner());
    uint8_t stacks = atomic_load_explicit(&kind_states[entry.index], memory_order_relaxed);
    block_slot *slot = block_map_find((uintptr_t)block);
    enum block_stacks wanted = atomic_load_explicit(&wanted_stacks, memory_order_relaxed);
    /* Nearly all blocks need nothing but their entry. */
    bool is_plain =
        slot && !atomic_load_explicit(slot, memory_order_relaxed) && asked_size < LARGEST_SIZE_OF_A_KIND &&
        stacks != KIND_ALWAYS_GETS_A_STACK &&
        (stacks == STACKS_ON_TRIAL || entry.owner != OWNER_PROGRAM || wanted != STACKS_ON_TRIAL_TOO) &&
        !before.has_site && wanted != STACKS_FOR_ALL && !is_for_a_test(entry.owner) &&
        !atomic_load_explicit(&is_frozen, memory_order_relaxed) && !is_requested();
    if (is_plain)
        atomic_store_explicit(slot, entry.bits, memory_order_relaxed);
    else
        take_closer_look(block, entry, asked_size, caller, before);
}

union block_entry blocks_detach(void *block)
{
    wait_if_frozen();
    block_slot *slot = block_map_find((uintptr_t)block);
    union block_entry entry = {slot ? atomic_load_explicit(slot, memory_order_relaxed) : 0};
    if (entry.bits)
        atomic_store_explicit(slot, 0, memory_order_relaxed);
    return entry;
}

void blocks_freed(union block_entry entry)
{
    if (entry.has_site)
        site_remove_block(entry.index, block_entry_size(entry), entry.is_lost);
}

void blocks_kept(void *block, union block_entry entry)
{
    if (entry.bits)
        store(block, entry);
}

union block_entry blocks_begin_move(void *block)
{
    moves++;
    return blocks_detach(block);
}

void blocks_end_move(void)
{
    moves--;
}

void blocks_take_stacks(enum block_stacks which)
{
    wanted_stacks = which;
    blocks_are_followed = true;
}

void blocks_follow_programs(bool is_wanted)
{
    follows_programs = is_wanted;
}

static void forget_block(void *unused, uintptr_t address, block_slot *slot, union block_entry entry)
{
    atomic_store_explicit(slot, 0, memory_order_relaxed);
}

void blocks_stop(void)
{
    blocks_are_followed = false;
    has_unseen_blocks = true;
    block_map_walk(forget_block, NULL);
}

void blocks_note_unseen(void)
{
    has_unseen_blocks = true;
}

bool blocks_are_all_known(void)
{
    return !has_unseen_blocks;
}

bool blocks_freeze(void)
{
    is_frozen = true;
    return moves == 0;
}

void blocks_thaw(void)
{
    is_frozen = false;
}

void blocks_call_on_request(void (*serve)(void), _Atomic uint32_t *flag)
{
    serve_request = serve;
    request = flag;
}

void blocks_forget_threads(void)
{
    block_map_forget_lock();
    is_frozen = false;
    moves = 0;
    request = &no_request;
    wanted_stacks = STACKS_FOR_RISING_KINDS;
}

static void forget_site(void *unused, uintptr_t address, block_slot *slot, union block_entry entry)
{
    union block_entry without = entry;
    without.has_site = without.is_lost = false;
    if (entry.has_site)
        atomic_compare_exchange_strong(slot, &entry.bits, without.bits);
}

void blocks_forget_sites(void)
{
    block_map_walk(forget_site, NULL);
}
