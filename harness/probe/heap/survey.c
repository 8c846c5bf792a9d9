#include "probe/heap/survey.h"

#include "probe/heap/blocks.h"
#include "probe/heap/kinds.h"
#include "probe/heap/tallies.h"

enum {
    MANY_ALLOCATIONS_A_CYCLE = 2000
};

void survey_cycle_ended(uint64_t cycle)
{
    static int64_t allocations_before;
    if (cycle == SURVEY_WARM_UP_CYCLES) {
        allocations_before = tallies_allocations();
        kinds_sweep(KINDS_ONLY_COUNT);
        blocks_take_stacks(STACKS_FOR_LARGER_BLOCKS_TOO);
    }
    if (cycle != SURVEY_WARM_UP_CYCLES + SURVEY_CYCLES)
        return;
    kinds_sweep(1);
    if ((tallies_allocations() - allocations_before) / SURVEY_CYCLES < MANY_ALLOCATIONS_A_CYCLE)
        blocks_take_stacks(STACKS_FOR_ALL);
}
