/* Counts live blocks of the malloc family, by standing in front of the process's allocator. */
#ifndef CLLEAK_PROBE_HEAP_H
#define CLLEAK_PROBE_HEAP_H

#include <stddef.h>
#include <stdint.h>

/* Plants blocks, and writes a reason to `reason` unless they are counted. */
void heap_prove(char *reason, size_t size);

/* What a block that may be about to move or go has on its site. */
struct block_entry {
    uintptr_t address;
    size_t size;
    uint32_t site;
    uint32_t kind; /* of allocation: a hash of its caller and the size that was asked for */
};

void blocks_allocated(void *block, size_t asked_size, size_t usable_size, const void *caller);
/* Comes before the block is freed, after which another thread may get its address. */
struct block_entry blocks_detach(void *block);
/* One of these follows, once it is known whether the block has gone. */
void blocks_freed(struct block_entry entry);
void blocks_kept(struct block_entry entry);

enum {
    BLOCKS_WARM_UP_CYCLES = 2,
    BLOCKS_SURVEY_CYCLES = 4
};

/* Starts following blocks after the warm-up, and after the survey narrows down which get a stack. */
void blocks_cycle_ended(uint64_t cycle);
void blocks_stop(void);

/* In the child of a fork, where another thread may have been in the middle of any of this. */
void blocks_forget(void);

#endif
