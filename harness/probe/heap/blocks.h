/* Follows heap blocks, and ties those that may be leaking to the sites that allocated them. */
#ifndef CLLEAK_PROBE_HEAP_BLOCKS_H
#define CLLEAK_PROBE_HEAP_BLOCKS_H

#include "probe/heap/block_map.h"
#include "probe/system.h"

/* True from the start of the process, until blocks_stop. */
extern atomic_bool blocks_are_followed;

/* `before` is what blocks_detach gave for a block that is being resized, and otherwise zero. */
void blocks_allocated(void *block, size_t asked_size, size_t usable_size, const void *caller,
                      union block_entry before);
/* Comes before the block is freed, after which another thread may get its address. */
union block_entry blocks_detach(void *block);
/* One of these follows, once it is known whether the block has gone. */
void blocks_freed(union block_entry entry);
void blocks_kept(void *block, union block_entry entry);
/* Around a realloc, during which the block's pointers are in no block that the map knows. The first detaches
 * it. */
union block_entry blocks_begin_move(void *block);
void blocks_end_move(void);

enum block_stacks {
    STACKS_FOR_RISING_KINDS,
    STACKS_ON_TRIAL_TOO, /* and for large blocks */
    STACKS_FOR_LARGER_BLOCKS_TOO,
    STACKS_FOR_ALL
};

/* Follows blocks from now on, if it did not. */
void blocks_take_stacks(enum block_stacks which);
/* For a test: gives a stack to each block that the program allocates, and to so many more that the driver
 * does in this thread's OpenCL call. */
void blocks_follow_programs(bool is_wanted);
extern PROBE_THREAD_LOCAL unsigned blocks_to_follow_in_call;
/* Forgets every block. */
void blocks_stop(void);

/* Some code allocates from the same heap without passing the probe. */
void blocks_note_unseen(void);
/* Whether all that lies between the blocks in malloc's own mappings is free. */
bool blocks_are_all_known(void);
/* Makes other threads wait at their next allocation or free. False if one is in the middle of a realloc. */
bool blocks_freeze(void);
void blocks_thaw(void);

/* If set, a thread of the program calls it before an allocation whenever the flag is up. */
void blocks_call_on_request(void (*serve)(void), _Atomic uint32_t *flag);

/* In the child of a fork, where another thread may have been in the middle of any of this. */
void blocks_forget_threads(void);
/* Before such a child has sites of its own. */
void blocks_forget_sites(void);

#endif
