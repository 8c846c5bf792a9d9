/* Chooses the blocks that get a stack in a loop that is repeated only for its stacks. */
#ifndef CLLEAK_PROBE_HEAP_SURVEY_H
#define CLLEAK_PROBE_HEAP_SURVEY_H

#include <stdint.h>

enum {
    SURVEY_WARM_UP_CYCLES = 2,
    SURVEY_CYCLES = 4
};

/* Starts taking stacks after the warm-up. The next cycles show which kinds of allocation outlive their
 * cycle, and where allocations are many, only those kinds get a stack from then on. */
void survey_cycle_ended(uint64_t cycle);

#endif
